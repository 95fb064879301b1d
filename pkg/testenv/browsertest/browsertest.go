// Package browsertest drives headless Chromium and Firefox for tests, through WebDriver BiDi.
// The browsers resolve no name, so give a test's server the address 127.0.0.1.
package browsertest

import (
	"errors"
	"os"
	"testing"
)

// The browsers' names, which are also those of the subtests that Each makes.
const (
	Chromium = "chromium"
	Firefox  = "firefox"
)

// Browser is a running browser.
type Browser struct {
	Name string

	// dir holds the profile, and copies of the files that tabs open.
	dir     string
	process *process
	conn    *connection
}

// Each runs a test in Chromium and then in Firefox. A browser takes seconds to start, so give the test subtests
// that share it.
func Each(t *testing.T, test func(*testing.T, *Browser)) {
	t.Helper()
	for _, name := range []string{Chromium, Firefox} {
		t.Run(name, func(t *testing.T) { test(t, Start(t, name)) })
	}
}

// Start starts a browser, which ends with the test. A browser that is not installed fails the test.
func Start(t testing.TB, name string) *Browser {
	t.Helper()
	b := &Browser{Name: name}
	t.Cleanup(func() {
		if err := b.stop(); err != nil {
			t.Logf("stop %s: %v", name, err)
		}
	})
	if err := b.start(); err != nil {
		t.Fatalf("start %s (deploy/setup.sh %[1]s installs it): %v", name, err)
	}
	return b
}

func (b *Browser) start() (err error) {
	if b.dir, err = os.MkdirTemp(tempParent(b.Name), "masbench-"+b.Name+"-"); err != nil {
		return err
	}
	launch := b.launchChromium
	if b.Name == Firefox {
		launch = b.launchFirefox
	}
	if err := launch(); err != nil {
		return err
	}
	// Neither browser logs a breach of a page's policy where WebDriver sees it.
	err = b.conn.call("script.addPreloadScript", object{"functionDeclaration": `() => addEventListener(
		"securitypolicyviolation", e => console.error("Content Security Policy: " + e.violatedDirective), true)`}, nil)
	if err != nil {
		return err
	}
	return b.conn.call("session.subscribe",
		object{"events": []string{"log.entryAdded", "network.beforeRequestSent"}}, nil)
}

func (b *Browser) stop() error {
	var err error
	if b.conn != nil {
		err = b.conn.close()
	}
	if b.process != nil {
		b.process.stop()
	}
	return errors.Join(err, os.RemoveAll(b.dir))
}
