package tools

import (
	"fsu/internal/tools/batch"
	"fsu/internal/tools/git"
	"fsu/internal/tools/history"
	"fsu/internal/tools/read"
	"fsu/internal/tools/search"
	"fsu/internal/tools/tool"
	"fsu/internal/tools/ubi"
	"fsu/internal/tools/write"
)

//go:generate go test -run TestReferenceIsCurrent -write-reference

// ultraTools is the default set, in the order that help lists it.
func (s *Session) ultraTools() []*tool.Tool {
	return []*tool.Tool{
		// Finding.
		search.FilesTool(),

		// Reading.
		read.FileTool(),
		read.ListDirectoryTool(),
		read.GetFileInfoTool(),

		// Editing one file.
		write.FileTool(),
		write.EditFileTool(),
		write.MultiEditTool(),

		// Editing many files.
		write.ProjectReplaceTool(),
		batch.OperationsTool(),

		// Managing files.
		write.CreateDirectoryTool(),
		write.MoveFileTool(),
		write.CopyFileTool(),
		write.DeleteFileTool(),

		// Previewing and undoing.
		history.BackupTool(),
		write.AnalyzeTool(),

		// Other programs and systems.
		git.Tool(),
		write.MinifyTool(),
		write.WSLTool(),

		// The server itself.
		s.serverInfoTool(),
		s.helpTool(),
	}
}

// ubiTools is the small set with JSON replies.
func ubiTools() []*tool.Tool {
	return []*tool.Tool{
		// Finding.
		ubi.SearchCodeTool(),

		// Reading and editing.
		ubi.ReadFileTool(),
		ubi.WriteFileTool(),
		ubi.EditFileTool(),

		// Listing.
		ubi.ListDirectoryTool(),
	}
}
