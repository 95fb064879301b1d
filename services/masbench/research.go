package main

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/masbench/masbench/pkg/agent"
	"github.com/masbench/masbench/pkg/input/sheet"
	"github.com/masbench/masbench/pkg/input/config"
	"github.com/masbench/masbench/pkg/input/usererr"
	"github.com/masbench/masbench/pkg/runtime/store"
	"github.com/masbench/masbench/pkg/search"
	"github.com/masbench/masbench/pkg/search/docs"
	"github.com/masbench/masbench/proto/pb"
	"github.com/masbench/masbench/services/demomodel"
	"github.com/masbench/masbench/services/roles/researcher"
)

type researchCmd struct {
	Question []string `arg:"" optional:"" help:"The question. Without one, you are asked for it."`
	Docs     string   `placeholder:"DIR" help:"Search this folder of Markdown, text and HTML, which needs no search key."`
	Search   string   `enum:",tavily,searxng" default:"" placeholder:"tavily|searxng" help:"The web source, where both TAVILY_API_KEY and SEARXNG_URL are set."`
	Out      string   `placeholder:"DIR" help:"The report's folder (or REPORTS_DIRECTORY; default reports)."`
	stateFlag
	modelFlags `group:"Model"`
	promptFlag `group:"Model"`
}

// inquiry is a research run in the making.
type inquiry struct {
	run      *pb.Run
	options  researcher.Options
	question string
	// folder is nil for a web source.
	folder *docs.Folder
}

func (c *researchCmd) Run(ctx context.Context, a *app) error {
	q, err := c.draft(ctx, a)
	if err != nil {
		return err
	}
	dir := cmp.Or(c.Out, a.reportsDir())
	if err := checkReportsDir(dir); err != nil {
		return err
	}
	h, err := a.openRuntime(ctx, c.State)
	if err != nil {
		return err
	}
	defer h.close()
	h.rememberTyped(databaseFlag{}, c.endpointFlag)
	setup, err := c.ground(ctx, h, q)
	if err != nil {
		return err
	}
	if err := h.submit(ctx, setup, c.providers(a), checkResearchCap(setup.Run)); err != nil {
		return err
	}
	return h.attendResearch(ctx, q.run, dir)
}

// draft settles all that needs no server.
func (c *researchCmd) draft(ctx context.Context, a *app) (*inquiry, error) {
	backend, err := c.backend(backendLive)
	if err != nil {
		return nil, err
	}
	q := &inquiry{run: newRun(pb.KindResearch, backend)}
	run := q.run
	run.Interactive, run.Scripted = a.interactive(), backend == backendDemo
	var limits *pb.Limits
	if q.options, limits, err = a.researchSettings(); err != nil {
		return nil, err
	}
	if run.Models, err = c.models(a, backend); err != nil {
		return nil, err
	} else if len(run.GetModels()) > 1 {
		return nil, usererr.New("research takes one model")
	}
	run.Variants = []*pb.Variant{q.options.Design().Describe()}
	run.Variants[0].Limits = limits
	crossModels(run)
	if err := c.record(run, []*agent.Role{researcher.Role}); err != nil {
		return nil, err
	}
	if err := c.chooseSource(a, q); err != nil {
		return nil, err
	}
	if err := a.resolveProviders(run, c.providers(a)); err != nil {
		return nil, err
	}
	q.question, err = c.question(ctx, a, backend)
	return q, err
}

func (a *app) researchSettings() (o researcher.Options, _ *pb.Limits, _ error) {
	var outputTokens int
	for _, setting := range []struct {
		name                  string
		into                  *int
		fallback, least, most int
	}{
		{"MAX_SEARCH_RESULTS", &o.Results, 10, 1, search.MaxResults},
		// One step searches and one reports.
		{"MAX_EXECUTION_STEPS", &o.Steps, 6, 2, 30},
		{"MAX_TOKENS", &outputTokens, 8000, 100, 64_000},
	} {
		text := cmp.Or(strings.TrimSpace(a.settings.Get(setting.name)), strconv.Itoa(setting.fallback))
		n, err := strconv.Atoi(text)
		if err != nil || n < setting.least || n > setting.most {
			return o, nil, usererr.New("%s must be a whole number from %d to %d, not %q",
				a.settings.Origin(setting.name), setting.least, setting.most, text)
		}
		*setting.into = n
	}
	text := cmp.Or(strings.TrimSpace(a.settings.Get("TEMPERATURE")), "0.4")
	temperature, err := config.ParseTemperature(text)
	if err != nil {
		return o, nil, usererr.New("%s %v, not %q", a.settings.Origin("TEMPERATURE"), err, text)
	}
	o.Temperature = temperature
	return o, o.Limits(int32(outputTokens)), nil
}

// chooseSource reads the folder or picks a web source. On a stack only the researcher knows which of those it has.
func (c *researchCmd) chooseSource(a *app, q *inquiry) (err error) {
	switch demo := q.run.GetBackend() == backendDemo; {
	case demo && c.Docs+c.Search != "":
		return usererr.New("the demo's script searches its own pages: drop --backend demo to use --docs or --search")
	case c.Docs != "" && c.Search != "":
		return usererr.New("--docs and --search each name the source: give one of them")
	case demo:
		q.options.Source, q.options.DocsBase = researcher.Docs, "demo:"
		q.folder, err = docs.Read(demomodel.Pages(), "the demo")
	case c.Docs != "":
		folder := url.URL{Scheme: "file", Path: "/" + strings.Trim(filepath.ToSlash(absolute(c.Docs)), "/") + "/"}
		q.options.Source, q.options.DocsBase = researcher.Docs, folder.String()
		if q.folder, err = readDocs(c.Docs); err != nil {
			return fmt.Errorf("--docs: %w", err)
		}
		for _, skipped := range q.folder.Skipped[:min(len(q.folder.Skipped), 10)] {
			a.say("warning: left out %s", skipped)
		}
		if more := len(q.folder.Skipped) - 10; more > 0 {
			a.say("warning: left out %d more", more)
		}
	case a.settings.Get("NATS_URL") == "":
		q.options.Source, err = c.webSource(researcher.WebSources(a.settings.Get), "")
	}
	return err
}

// readDocs follows no link out of the folder, since what it reads is sent to the model.
func readDocs(dir string) (*docs.Folder, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, sheet.FileError(dir, err)
	}
	defer root.Close()
	return docs.Read(root.FS(), dir)
}

// webSource returns the source that was typed, or else the first that has no problem.
func (c *researchCmd) webSource(problems map[string]string, where string) (string, error) {
	var why []string
	for _, name := range []string{search.Tavily, search.SearXNG} {
		if c.Search != "" && c.Search != name {
			continue
		}
		if problems[name] == "" {
			return name, nil
		}
		why = append(why, problems[name])
	}
	return "", usererr.New("there is nowhere to search: %s%s; or give --docs DIR, which needs no search key",
		strings.Join(why, " and "), where)
}

func (c *researchCmd) question(ctx context.Context, a *app, backend string) (string, error) {
	words := c.Question
	if backend == backendDemo {
		question := demomodel.ResearchQuestion(strings.Join(words, " "))
		a.say("note: the demo is scripted, and has one question: %s", question)
		return question, nil
	}
	if len(words) == 0 {
		line, err := a.readLine(ctx, "Your question: ")
		if err != nil {
			return "", err
		}
		words = []string{line}
	}
	return checkQuestion(words)
}

// ground indexes the folder, or asks a stack's researcher where it can search.
func (c *researchCmd) ground(ctx context.Context, h *host, q *inquiry) (store.Setup, error) {
	err := h.openDatabases(ctx, "", q.folder != nil)
	brief := &pb.Brief{}
	switch {
	case err != nil:
	case q.folder != nil:
		h.app.say("Searching %s.", counted(int64(q.folder.Pages()), "page"))
		// The model cannot guess what a private folder is about.
		brief.Outline = q.folder.Title()
		brief.Database, err = h.databases.Own.Create(ctx, "docs", q.folder.Hash(), q.folder.Fill)
	case q.options.Source == "":
		var problems map[string]string
		if problems, err = h.hello(ctx, researcher.Role.Name, q.run.GetModels()[0]); err == nil {
			q.options.Source, err = c.webSource(problems, " for the researcher service (see the stack's .env)")
		}
	}
	q.run.Suite, q.run.Variants[0].Options = q.options.Source, q.options.Design().Options
	task := &pb.Task{Id: "question", Question: q.question, Database: brief.GetDatabase()}
	return store.Setup{Run: q.run, Tasks: []*pb.Task{task}, Briefs: []*pb.Brief{brief}}, err
}
