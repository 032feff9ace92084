package replace_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"fsu/replace"
	"fsu/scan/walk"
)

func ExamplePreview() {
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "user.js"), []byte("userName = env.USER_NAME\n"), 0o644); err != nil {
		log.Fatal(err)
	}

	rule, err := replace.Compile([]string{"userName"}, "loginId", replace.Options{PreserveCase: true})
	if err != nil {
		log.Fatal(err)
	}
	req := replace.Request{Rule: rule, Visit: func(c *replace.Change) error {
		return c.WritePatch(os.Stdout, filepath.Base(c.Path))
	}}
	req.Search.Scope.Roots = []walk.Root{{Path: dir}}
	result, err := replace.Preview(context.Background(), req)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Replacements, "replacements")
	// Output:
	// diff --git a/user.js b/user.js
	// --- a/user.js
	// +++ b/user.js
	// @@ -1 +1 @@
	// -userName = env.USER_NAME
	// +loginId = env.LOGIN_ID
	// 2 replacements
}
