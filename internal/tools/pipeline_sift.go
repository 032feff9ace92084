package tools

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"fsu/match"
	"fsu/scan"
)

// A sieve lets the steps that search one tree for exact texts share a scan, when
// there is no index. It finds the files that hold any of the texts, and each step
// then reads only those.
type sieve struct {
	sources []string

	once sync.Once
	// paths holds those files, and the directories above them. It is nil if the scan failed.
	paths   map[string]bool
	summary scan.Summary
}

// sieveKey returns what steps must have in common to share a sieve, and the source
// of a's pattern. Only exact texts are as quick to find together as one is alone.
func (a *searchAction) sieveKey() (key, source string, ok bool) {
	q := a.query()
	source = q.exactSource()
	key = fmt.Sprintf("%q %#v %v", a.Path, a.fileFilter, q.options())
	return key, source, source == q.text || q.literal != nil && *q.literal && !q.options().Multiline
}

// expectSearch notes a step before any runs.
func (b *batch) expectSearch(a *searchAction) {
	if key, source, ok := a.sieveKey(); ok {
		if b.sieves[key] == nil {
			b.sieves[key] = &sieve{}
		}
		b.sieves[key].sources = append(b.sieves[key].sources, source)
	}
}

// sieveFor returns nil unless a's step was expected, and so was another like it.
func (b *batch) sieveFor(a *searchAction) *sieve {
	key, source, ok := a.sieveKey()
	if v := b.sieves[key]; ok && v != nil && len(v.sources) > 1 && slices.Contains(v.sources, source) {
		return v
	}
	return nil
}

// listFiles is [call.listFiles] for the request of one of the steps, which searches root.
func (v *sieve) listFiles(c *call, req scan.Request, root string) ([]string, scan.Summary, error) {
	v.once.Do(func() { v.sift(c, req) })
	if v.paths == nil {
		return c.listFiles(req)
	}
	req.Scope.Skip = func(rel string, _ bool) bool { return !v.paths[filepath.Join(root, rel)] }
	paths, _, err := c.listFiles(req)
	return paths, v.summary, err
}

// sift leaves any failure for each step to meet by itself.
func (v *sieve) sift(c *call, req scan.Request) {
	var err error
	if req.Pattern, err = match.Compile(v.sources, req.Pattern.Options()); err != nil {
		return
	}
	found, summary, err := c.listFiles(req)
	if err != nil {
		return
	}
	v.paths, v.summary = map[string]bool{}, summary
	for _, file := range found {
		for path := range upFrom(file) {
			v.paths[path] = true
		}
	}
}
