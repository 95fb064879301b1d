package gateway

import (
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/agent/outside"
	"github.com/masbench/masbench/pkg/runtime/subprocess"
)

// This file is what docs/agents.md promises to commands.

// commandSpec returns the agent's command with this session's question, addresses and token.
func (s *session) commandSpec() (spec subprocess.Spec, err error) {
	if spec.Path, err = s.command.Program(); err != nil {
		return spec, err
	}
	// Only this user can open the folder.
	if spec.TempDir, err = os.MkdirTemp("", "masbench-trial-"); err != nil {
		return spec, err
	}
	address := s.gateway.localAddress()
	file, _ := filepath.Abs(filepath.Join(spec.TempDir, "trial.json")) // The write fails too.
	if err := os.WriteFile(file, assignmentOf(s.Turn, s.token, address), 0o600); err != nil {
		os.RemoveAll(spec.TempDir)
		return spec, err
	}
	question, model, mcpURL := questionText(s.Input()), s.Model().GetName(), address+mcpPath+s.token
	spec.Args, spec.Dir = fillWords(s.command.Words, question, model, mcpURL), s.command.Dir
	spec.Stdin = strings.NewReader(question + "\n")
	spec.Env = commandEnv(s.command.Env, address,
		[]string{
			"OPENAI_BASE_URL=" + address + basePath, "OPENAI_API_BASE=" + address + basePath, "OPENAI_API_KEY=" + s.token,
		},
		[]string{
			"ANTHROPIC_BASE_URL=" + address, "ANTHROPIC_API_URL=" + address, "ANTHROPIC_API_BASE=" + address,
			"ANTHROPIC_API_KEY=" + s.token,
		},
		databaseAddressOf(s.Turn, s.token, address).environment(),
		[]string{"MASBENCH_MCP_URL=" + mcpURL}, []string{"MASBENCH_MODEL=" + model}, []string{"MASBENCH_TRIAL=" + file},
		// The Agents SDK would send the trial, and its token, to OpenAI.
		[]string{"OPENAI_AGENTS_DISABLE_TRACING=1"},
		// Python would lose its last output when it is stopped, and on Windows could not read a Russian question.
		[]string{"PYTHONUNBUFFERED=1"}, []string{"PYTHONIOENCODING=utf-8"},
	)
	return spec, nil
}

// questionText returns the question and all else that a command is told, but for the schema.
func questionText(in agent.Input) string {
	more := agent.Sections("Hints", in.Hints, "Rules", in.Rules)
	for _, earlier := range in.History {
		more += agent.Sections("Earlier question", earlier.Question, "Its answer", earlier.Answer)
	}
	if asked := in.Clarification; asked != nil {
		more += agent.Sections("You asked", asked.Question, "The user replied", asked.Reply)
	}
	for _, failure := range in.Failures {
		more += agent.Sections("Earlier query", failure.SQL, agent.WentWrong, failure.Reason)
	}
	return strings.TrimSpace(in.Question + "\n\n" + more)
}

func fillWords(words []string, question, model, mcpURL string) []string {
	filled, values := slices.Clone(words), map[string]string{"question": question, "model": model}
	for i := 1; i < len(words); i++ {
		found := outside.Placeholder.FindStringSubmatch(words[i])
		if found == nil {
			filled[i] = strings.ReplaceAll(words[i], "{mcp_url}", mcpURL)
			continue
		}
		// An argument cannot hold NUL.
		option, text := found[1], strings.ReplaceAll(values[found[2]], "\x00", " ")
		// A program would take these for an option, or for a file to read.
		if strings.HasPrefix(text, "@") || strings.HasPrefix(text, "-") && option == "" && words[i-1] != "--" {
			text = " " + text
		}
		filled[i] = option + text
	}
	return filled
}

// commandEnv joins the user's variables with groups of the trial's own. One of the user's replaces its whole group,
// so that an agent that is given its own key is not sent to the gateway with it.
func commandEnv(users map[string]string, address string, groups ...[]string) []string {
	all := maps.Clone(users)
	isUsers := func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return users[name] != ""
	}
	gateway, _ := url.Parse(address) // It is the gateway's own.
	direct := strings.Trim(users["NO_PROXY"]+","+users["no_proxy"], ",")
	if direct != "*" {
		direct = strings.TrimPrefix(direct+","+gateway.Hostname(), ",")
	}
	all["NO_PROXY"], all["no_proxy"] = direct, direct
	var env []string
	for name, value := range all {
		env = append(env, name+"="+value)
	}
	return append(env, slices.Concat(slices.DeleteFunc(groups, func(group []string) bool {
		return slices.ContainsFunc(group, isUsers)
	})...)...)
}
