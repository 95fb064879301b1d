package browsertest

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// firefoxPreferences keep Firefox off the network. It adds its own for automation, which turn off updates and the like.
const firefoxPreferences = `
user_pref("network.dns.disabled", true);
user_pref("network.trr.mode", 5);
user_pref("network.proxy.type", 0);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("browser.startup.page", 0);
user_pref("browser.newtabpage.enabled", false);
user_pref("browser.newtab.preload", false);
user_pref("dom.ipc.processPrelaunch.enabled", false);
user_pref("fission.autostart", false);
user_pref("general.smoothScroll", false);
user_pref("accessibility.tabfocus", 7);
user_pref("widget.gtk.overlay-scrollbars.enabled", true);
`

func (b *Browser) launchFirefox() error {
	program, err := find("firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox")
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(b.dir, "user.js"), []byte(firefoxPreferences), 0o600); err != nil {
		return err
	}
	// Only a script with system access can set a tab's medium and colour scheme.
	address, err := b.run(`WebDriver BiDi listening on (ws://\S+)`, program, "--headless", "--no-remote",
		"--profile", b.dir, "--remote-debugging-port=0", "--remote-allow-system-access", "about:blank")
	if err != nil {
		return err
	}
	return b.connect(address, object{})
}

func (b *Browser) launchChromium() error {
	driver, err := find("chromedriver", "chromium.chromedriver")
	if err != nil {
		return err
	}
	port, err := b.run(`started successfully on port (\d+)`, driver, "--port=0")
	if err != nil {
		return err
	}
	arguments := []string{
		"--headless", "--disable-gpu", "--disable-dev-shm-usage", "--hide-scrollbars", "--disable-smooth-scrolling",
		"--user-data-dir=" + filepath.Join(b.dir, "profile"), "--disable-quic", "--disable-component-update",
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Geteuid() == 0 {
		arguments = append(arguments, "--no-sandbox")
	}
	return b.connect("ws://127.0.0.1:"+port, object{"goog:chromeOptions": object{"args": arguments}})
}

func (b *Browser) connect(address string, capabilities object) (err error) {
	if b.conn, err = dial(address + "/session"); err != nil {
		return err
	}
	return b.conn.call("session.new", object{"capabilities": object{"alwaysMatch": capabilities}}, nil)
}

// emulate sets a tab's medium and colour scheme, for which WebDriver has no command that both browsers know.
func (b *Browser) emulate(tab, medium, scheme string) error {
	if b.Name == Chromium {
		var cdp struct{ Session string }
		if err := b.conn.call("goog:cdp.getSession", object{"context": tab}, &cdp); err != nil {
			return err
		}
		return b.conn.call("goog:cdp.sendCommand", object{
			"session": cdp.Session, "method": "Emulation.setEmulatedMedia",
			"params": object{"media": medium, "features": []object{{"name": "prefers-color-scheme", "value": scheme}}},
		}, nil)
	}
	var tree struct{ Contexts []struct{ Context string } }
	if err := b.conn.call("browsingContext.getTree", object{"moz:scope": "chrome"}, &tree); err != nil {
		return err
	}
	if len(tree.Contexts) == 0 {
		return errors.New("the browser has no window")
	}
	_, err := b.conn.evaluate(tree.Contexts[0].Context, fmt.Sprintf(`{
		const {NavigableManager} = ChromeUtils.importESModule("chrome://remote/content/shared/NavigableManager.sys.mjs");
		Object.assign(NavigableManager.getBrowsingContextById(%s), {mediumOverride: %q, prefersColorSchemeOverride: %q});
		""}`, quote(tab), medium, scheme))
	return err
}

// quote writes a string for a script.
func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}

func find(names ...string) (string, error) {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not on the PATH", names[0])
}

// tempParent returns a folder that the browser can read, or "" for the usual one. A snap has a /tmp of its own.
func tempParent(name string) string {
	home, err := os.UserHomeDir()
	if _, missing := os.Stat("/snap/bin/" + name); missing != nil || err != nil {
		return ""
	}
	dir := filepath.Join(home, "snap", name, "common")
	if os.MkdirAll(dir, 0o700) != nil {
		return ""
	}
	return dir
}

// process is a browser or its driver.
type process struct {
	command *exec.Cmd
	ended   chan struct{}
}

// run starts a program, and returns the pattern's group from the first line of its output that matches.
func (b *Browser) run(pattern, program string, arguments ...string) (string, error) {
	output, sink, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer sink.Close()
	command := exec.Command(program, arguments...) //nolint:gosec,noctx // A browser, which stop ends.
	command.Stdout, command.Stderr, command.Env = sink, sink, append(os.Environ(), "TMPDIR="+b.dir)
	isolate(command)
	if err := command.Start(); err != nil {
		return "", errors.Join(err, output.Close())
	}
	p := &process{command, make(chan struct{})}
	b.process = p
	go func() {
		_ = command.Wait() // it is killed in the end
		close(p.ended)
	}()
	defer time.AfterFunc(patience, p.stop).Stop()
	var said strings.Builder
	ready := regexp.MustCompile(pattern)
	for lines := bufio.NewScanner(output); lines.Scan(); said.WriteString(lines.Text() + "\n") {
		if match := ready.FindStringSubmatch(lines.Text()); match != nil {
			go func() {
				_, _ = io.Copy(io.Discard, output)
				_ = output.Close()
			}()
			return match[1], nil
		}
	}
	return "", errors.Join(fmt.Errorf("%s did not start:\n%s", program, &said), output.Close())
}

func (p *process) stop() {
	kill(p.command.Process)
	<-p.ended
}
