package tools

import (
	"strings"
)

// The advice that help and server_info give. It names only tools of the default set.
const (
	workflowGuide = `To change code:
1. Locate: search_files({path, pattern, count_only:true}) gives the line numbers; context_lines shows the code as well.
2. Read only that part: read_file({path, start_line, end_line}). read_file({symbol}) finds and shows a definition in one call, and read_file({path, outline:true}) lists those of a file.
3. Change it: edit_file({path, old_text, new_text}). old_text must match once, so include enough of its surroundings.
4. The reply shows the diff. To be sure that the old text is gone everywhere, repeat step 1 and expect "0 matches".

Use one call for one change:
- several edits in a file: multi_edit
- the same replacement across a tree: project_replace, first with preview:true
- different changes to several files, all or nothing: batch_operations
- code moved to another file, without retyping it: its extract operation
- a search whose files are then edited, moved or deleted: its pipeline_json
- a new file, or most of an old one: write_file`

	safetyGuide = `Safety:
- Every change to files is atomic and backed up. backup({action:"undo_last"}) takes back the last call, however many files it changed. It cannot take back permanent:true, or git's add, commit and branch.
- dry_run:true shows what any change would do, and writes nothing.
- Pass the content_hash from a read or an edit as expected_hash, and the edit is refused if the file has changed since. Without it, an edit of a file that changed since you read it carries a notice, and an edit by line numbers or a write_file is refused.
- Risk (LOW, MEDIUM, HIGH, CRITICAL) is advice and never blocks. VERIFY asks you to check a change, not to repeat it.`

	tipsGuide = `Tips:
- Copy paths from replies. Relative ones start at the first directory; ~, file://, Windows and WSL spellings work too.
- Searching is cheap and always current. Reading whole files is what costs tokens.
- A cut reply says so, and how to get the rest.
- help({tool}) gives every parameter of a tool, with examples.`

	errorsGuide = `Errors:
- "old_text not found": the reply shows the nearest passage. Copy it exactly, or pass tolerant_whitespace:true if only the indentation differs.
- "stale edit: file content changed since read": read the file again, or pass the expected_hash that the reply gives if you mean the file as it is now.
- "accidental rewrite blocked": new_text looks like the whole file while old_text is a small part of it. Use write_file, or allow_rewrite:true if you meant it. From write_file, the content looks like a read that was cut short or numbered.
- "No matches found" for text that is there: only names were searched (add include_content:true), or the file is ignored (add include_ignored:true).
- "access denied": the path is outside the allowed directories, read-only, denied, or under .git. Only the user can change that.
- "Tool not found": use the name that the reply gives.
A failed call says what was written, which is nearly always nothing.`

	recoveryGuide = `Recovery:
- The last call: backup({action:"undo_last"}); add file_path for one file. Repeat it to go further back. It refuses a file that changed since, unless force:true.
- An older state: backup({action:"list"}), then action "compare" or "restore" with the backup_id.
- A file as last committed: git({action:"restore", paths, rev:"HEAD"}), which keeps a backup.
- A deleted file: backup({action:"list_trash"}), then action "restore_trash" with the sd_id.
- After a crash, an unfinished change is rolled back unless its files were touched since; the next reply says which.`
)

// Instructions returns what a client should tell its model about the server.
// Codex shows only the first 250 characters.
func (s *Session) Instructions() string {
	var out strings.Builder
	out.WriteString("File tools: fast, current searches, and changes that are atomic and can be undone.")
	if s.find("help") != nil {
		out.WriteString(" Prefer search_files, read_file and edit_file to grep, cat and sed. Across files, use project_replace or batch_operations. help has the rest.")
	}
	if !s.WantsRoots() {
		out.WriteString("\n" + describeRoots(s.workspace.Load()))
	}
	return out.String()
}
