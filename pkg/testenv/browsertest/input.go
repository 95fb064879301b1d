package browsertest

import "fmt"

// Keys that Press takes beside ordinary characters. Shift and Control are held for the key after them.
const (
	Backspace = "\uE003"
	TabKey    = "\uE004"
	Enter     = "\uE006"
	Shift     = "\uE008"
	Control   = "\uE009"
	Escape    = "\uE00C"
	Left      = "\uE012"
	Up        = "\uE013"
	Right     = "\uE014"
	Down      = "\uE015"
)

// Element is an expression for the first element that a selector finds.
func Element(selector string) string { return "document.querySelector(" + quote(selector) + ")" }

// Press presses keys, one after another, on whatever has the focus.
func (p *Tab) Press(keys string) {
	p.Helper()
	var actions, release []object
	for _, character := range keys {
		key := string(character)
		actions = append(actions, object{"type": "keyDown", "value": key})
		release = append([]object{{"type": "keyUp", "value": key}}, release...)
		if key != Shift && key != Control {
			actions, release = append(actions, release...), nil
		}
	}
	p.perform(object{"type": "key", "id": "keyboard", "actions": append(actions, release...)})
}

// Type waits for an element, gives it the focus and presses keys.
func (p *Tab) Type(selector, keys string) {
	p.Helper()
	p.Wait("(e => (e.focus(), document.activeElement === e))(" + Element(selector) + ")")
	p.Press(keys)
}

// Choose picks the option of a select that has the given text. Headless browsers differ in how keys move a select.
func (p *Tab) Choose(selector, text string) {
	p.Helper()
	p.Wait(fmt.Sprintf(`(e => {
		[...e.options].find(option => option.text === %s).selected = true;
		return ["input", "change"].map(type => e.dispatchEvent(new Event(type, {bubbles: true})));
	})(%s)`, quote(text), Element(selector)))
}

// Click waits for an element, scrolls to it if it is out of view or covered, and clicks it with the mouse.
func (p *Tab) Click(selector string) {
	p.Helper()
	p.until(func() error {
		var x, y int
		point, err := p.eval(`(e => {
			window.clicked = new Promise(done => e.addEventListener("click", () => done(true), {capture: true, once: true}));
			for (const scroll of [false, true]) {
				if (scroll) e.scrollIntoView({block: "center", inline: "center"});
				const box = e.getClientRects()[0];
				const x = Math.floor(box.left + box.width / 2), y = Math.floor(box.top + box.height / 2);
				if (e.contains(document.elementFromPoint(x, y))) return x + " " + y;
			}
			throw new Error("it is covered");
		})(` + Element(selector) + ")")
		if err == nil {
			_, err = fmt.Sscan(point, &x, &y)
		}
		if err != nil {
			return fmt.Errorf("click %s: %w", selector, err)
		}
		p.perform(object{"type": "pointer", "id": "mouse", "actions": []object{
			{"type": "pointerMove", "x": x, "y": y}, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0},
		}})
		// A busy Firefox now and then loses a click that follows a scroll. A page that has been left has had its click.
		arrived, _ := p.eval(`Promise.race([window.clicked, new Promise(done => setTimeout(done, 2000, false))])`)
		if arrived == "false" {
			p.Logf("the click on %s was lost", selector)
			return fmt.Errorf("click %s: it does not arrive", selector)
		}
		return nil
	})
}

func (p *Tab) perform(source object) {
	p.Helper()
	p.call("input.performActions", object{"actions": []object{source}}, nil)
}
