package tools

//go:generate go test -run TestReferenceIsCurrent -write-reference

// ultraTools is the default set, in the order that help lists it.
func ultraTools() []*Tool {
	return []*Tool{
		// Finding.
		searchFilesTool(),

		// Reading.
		readFileTool(),
		listDirectoryTool(),
		getFileInfoTool(),

		// Editing one file.
		writeFileTool(),
		editFileTool(),
		multiEditTool(),

		// Editing many files.
		projectReplaceTool(),
		batchOperationsTool(),

		// Managing files.
		createDirectoryTool(),
		moveFileTool(),
		copyFileTool(),
		deleteFileTool(),

		// Previewing and undoing.
		backupTool(),
		analyzeTool(),

		// Other programs and systems.
		gitTool(),
		minifyTool(),
		wslTool(),

		// The server itself.
		serverInfoTool(),
		helpTool(),
	}
}

// ubiTools is the small set with JSON replies.
func ubiTools() []*Tool {
	return []*Tool{
		// Finding.
		ubiSearchCodeTool(),

		// Reading and editing.
		ubiReadFileTool(),
		ubiWriteFileTool(),
		ubiEditFileTool(),

		// Listing.
		ubiListDirectoryTool(),
	}
}
