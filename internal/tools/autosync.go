package tools

import (
	"fmt"
	"reflect"
	"strings"

	"fsu/internal/journal"
	"fsu/internal/wsl"
)

// transactMirrored is transact with a copy on Windows of what stage writes. The
// copies are part of the transaction, so that one undo takes back both sides,
// but not of its result.
func (c *call) transactMirrored(o journal.Options, stage func(*journal.Tx) error) (journal.Result, error) {
	var own int
	var note string
	result, err := c.transactUnmirrored(o, func(tx *journal.Tx) error {
		if err := stage(tx); err != nil {
			return err
		}
		own, note = len(tx.Changes()), c.mirror(tx)
		return nil
	})
	if err == nil {
		result.Changes, c.mirrorNote = result.Changes[:min(own, len(result.Changes))], note
	}
	return result, err
}

// mirroredUndo extends an undo of one file to its copy on Windows. An undo of a
// whole change covers the copies already.
func (c *call) mirroredUndo(request journal.UndoRequest) journal.UndoRequest {
	if c.settings.WSLAutoSync && request.Path != "" {
		request.Then = func(tx *journal.Tx) { c.mirrorNote = c.mirror(tx) }
	}
	return request
}

// mirror stages the copies, and returns what the caller should know of those
// that it left out.
func (c *call) mirror(tx *journal.Tx) string {
	sync := &wsl.Sync{Tx: tx}
	var notes []string
	if err := sync.Mirror(wsl.Detect(c.ws.Host())); err != nil {
		notes = append(notes, fmt.Sprintf("Auto-sync: %.300s.", err))
	}
	if n := len(sync.Conflicts); n > 0 {
		notes = append(notes, fmt.Sprintf("Auto-sync: %s, left alone because the Windows copy is newer, starting with %.200s. Settle it with the wsl tool.",
			count(n, "conflict"), c.ws.Display(sync.Conflicts[0])))
	}
	return strings.Join(notes, "\n")
}

// withNote adds a line to the text of a reply, which may be a JSON object, and
// to the Message or Note of its structured content.
func (r Reply) withNote(key, note string) Reply {
	if note == "" {
		return r
	}
	if body, isJSON := strings.CutSuffix(r.Text, "}"); isJSON && strings.HasPrefix(body, `{"`) {
		r.Text = body + "," + jsonText(key) + ":" + jsonText(note) + "}"
	} else {
		r.Text += "\n" + note
	}
	if value := reflect.Indirect(reflect.ValueOf(r.Structured)); value.Kind() == reflect.Struct {
		noted := reflect.New(value.Type()).Elem()
		noted.Set(value)
		for _, name := range []string{"Message", "Note"} {
			if field := noted.FieldByName(name); field.Kind() == reflect.String {
				field.SetString(strings.TrimPrefix(field.String()+"\n"+note, "\n"))
				break
			}
		}
		r.Structured = noted.Interface()
	}
	return r
}
