// How each client is set up and run. The set-ups are those of docs/mcp.md; the
// rest points the client at the mock model and turns off whatever calls home.

import { join } from "node:path";

const key = "not-a-key";
const prompt = "Do the task.";

// The clients' install scripts are not run, so native programs come from the platform packages.
const platform = `${process.platform}-${process.arch}`;

const codex = (name, flags) => ({
  name,
  program: ".bin/codex",
  env: () => ({ MOCK_KEY: key }),
  files: ({ url, home }) => ({
    [join(home, ".codex/config.toml")]: `
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.plugins = false
features.apps = false

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "MOCK_KEY"

[mcp_servers.fsu]
command = "fsu-mcp"
args = ["."]
default_tools_approval_mode = "approve"
`,
  }),
  commands: () => [["exec", "--skip-git-repo-check", "--sandbox", "workspace-write", ...flags, prompt]],
});

const claudeCode = {
  name: "Claude Code",
  program: `@anthropic-ai/claude-code-${platform}/claude`,
  env: ({ url }) => ({
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: key,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    // Tool search is on for Anthropic's own address, and off for any other.
    ENABLE_TOOL_SEARCH: "true",
  }),
  files: () => ({}),
  commands: ({ project }) => [
    ["mcp", "add", "fsu", "--", "fsu-mcp", project],
    ["--print", prompt, "--allowedTools", "mcp__fsu"],
  ],
};

// Claude Code with its own Grep tool, which then runs the rg on PATH.
export const claudeCodeGrep = {
  ...claudeCode,
  name: "Claude Code with fsu-grep as rg",
  env: (place) => ({ ...claudeCode.env(place), USE_BUILTIN_RIPGREP: "0" }),
  commands: () => [["--print", prompt, "--tools", "Grep"]],
};

export const clients = [
  claudeCode,
  codex("Codex", []),
  // With a model that writes no scripts, Codex prefers structuredContent to the text.
  { ...codex("Codex without scripts", ["--model", "gpt-5.5"]), showsJSON: true },
  {
    name: "Gemini CLI",
    program: ".bin/gemini",
    env: ({ url }) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: key, GEMINI_CLI_TRUST_WORKSPACE: "true", GEMINI_CLI_NO_RELAUNCH: "true" }),
    files: ({ home }) => ({
      [join(home, ".gemini/settings.json")]: JSON.stringify({
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        security: { auth: { selectedType: "gemini-api-key" } },
      }),
    }),
    commands: ({ project }) => [
      ["mcp", "add", "--trust", "fsu", "fsu-mcp", project],
      // Left to choose a model, it would first ask the mock which one.
      ["--model", "pro", "--approval-mode", "auto_edit", "--prompt", prompt],
    ],
  },
  {
    name: "opencode",
    program: `opencode-${platform}/bin/opencode`,
    env: ({ url }) => ({
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      npm_config_offline: "true",
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        share: "disabled",
        model: "anthropic/mock",
        provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: key }, models: { mock: {} } } },
      }),
    }),
    files: ({ project }) => ({
      [join(project, "opencode.json")]: JSON.stringify({ mcp: { fsu: { type: "local", command: ["fsu-mcp", "."] } } }),
    }),
    commands: () => [["run", prompt]],
  },
];
