package web

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/compute/oracle"
)

func TestPageInChromium(t *testing.T) { testPage(t, startChromium, nil) }

// Firefox takes the cases that rest on a browser's own ways with input, files and connections; with more effort, all.
func TestPageInFirefox(t *testing.T) {
	only := []string{"dragging", "keyboard", "tables", "download", "upload progress", "server interrupted", "server killed"}
	if oracle.Trials(1) > 1 {
		only = nil
	}
	testPage(t, startFirefox, only)
}

func testPage(t *testing.T, start func(*testing.T) *browser, only []string) {
	t.Parallel()
	b := start(t)
	id := b.newTab(t)
	for _, c := range []struct {
		name, fragment string
		test           func(*tab)
	}{
		{"typing", "", typing},
		{"dragging", "", dragging},
		{"keyboard", "", keyboardAlone},
		{"errors", "", errorsAtTheirFields},
		{"tables", "", tables},
		{"address", "formula=exp(t)&on=t=-1:1&goal=units&units=5&precision=float32", address},
		{"comparison", "", comparing},
		{"download", "format=json", downloading},
		{"replacing", "", replacingWork},
		{"presets", "", presets},
		{"integers", "goal=units", integers},
		{"narrow and dark", "compare=true&format=c", narrowAndDark},
		{"settings follow their table", "source=table", settingsFollowTheirTable},
		{"an error goes at once", "formula=sin(x", anErrorGoesAtOnce},
		{"copy and download wait", "", copyAndDownloadWait},
		{"server interrupted", "", func(p *tab) { losingTheServer(p, p.interrupt) }},
		{"server killed", "", func(p *tab) { losingTheServer(p, p.hangUp) }},
		{"advice", "precision=float32&tol=1e-9", adviceNamesControls},
		{"an error out of view", "", anErrorOutOfView},
		{"unfit formats", "format=csv", unfitFormats},
		{"upload progress", "", uploadProgress},
		{"unused inputs", "", unusedInputs},
		{"past the slider's scale", "formula=abs(x-1)", pastTheSlidersScale},
		{"confusions", "source=table", confusionsOnce},
		{"long formula", "", aLongFormulaIsWhole},
		{"definitions", "compare=true", definitionsOnSeveralLines},
	} {
		if only == nil || slices.Contains(only, c.name) {
			t.Run(c.name, func(t *testing.T) { c.test(b.open(t, id, c.fragment)) })
		}
	}
}

func (p *tab) units() int {
	p.t.Helper()
	units, err := strconv.Atoi(strings.ReplaceAll(p.text("#network .value"), ",", ""))
	if err != nil {
		p.t.Fatal(err)
	}
	return units
}

const picturesScript = `all("#network img").map((image) => image.src)`

func typing(p *tab) {
	before := evaluate[[]string](p, picturesScript)
	p.retype("#formula", "abs(x-1)")
	p.shows("'abs(x-1)'")
	after := evaluate[[]string](p, picturesScript)
	if p.units() != 2 || p.text("#network .badge") != "Proved" || len(after) != 3 ||
		slices.ContainsFunc(after, func(s string) bool { return slices.Contains(before, s) }) {
		p.t.Errorf("%d pictures, and %s", len(after), p.text("#network"))
	}
	p.until(`$("#status").textContent.includes("Proved. Units: 2")`)

	p.choose("#activation-choice", "")
	p.retype("#activation", "tanh(2*x)") // on the way, this is a name in the list
	p.shows("--activation 'tanh(2*x)'")
	p.choose("#activation-choice", "relu")
	p.choose("#precision", "float32")
	p.shows("--tol 0.02 --precision float32")

	p.retype("#formula", "x+y")
	p.until(`text("#offer") === "Make y an input"`)
	p.press(keyTab + keyEnter)
	p.shows("x+y --on 'x=0:2*pi' --on 'y=0:2*pi'")
	p.click(`[aria-label="Remove y"]`)
	p.complains("#formula", `unknown name "y"`)
}

func dragging(p *tab) {
	before := p.units()
	x, y, width := p.centre("#slider")
	p.drag(x-width/4, x+width, y, 20)
	p.shows("--tol 1e-6 ")
	if p.units() < 100*before {
		p.t.Errorf("dragging took the units from %d to %d", before, p.units())
	}
	p.click("[value=units] + span")
	p.shows("--units 9 ")
	x, y, _ = p.centre("#slider")
	p.drag(x, 1, y, 10)
	p.shows("--units 1 ")
	p.script("history.back()") // a whole drag is one step
	p.shows("--units 9 ")
}

func keyboardAlone(p *tab) {
	const focused = `document.activeElement.id || document.activeElement.name || document.activeElement.className`
	keys := map[string]string{"slider": keyRight + keyRight, "goal": keyRight, "precision": keyDown}
	for _, want := range strings.Fields("preset source formula add-range name-0 low-0 high-0 activation-choice " +
		"precision goal size slider compare format download copy") {
		p.press(keyTab)
		if got := evaluate[string](p, focused); got != want {
			p.t.Fatalf("Tab went to %q, not %q", got, want)
		}
		p.press(keys[want])
		p.settle() // Download waits for the network
	}
	p.shows("--units 11 --precision float32")
	p.until(`$("#slider").ariaValueText === "11"`)

	p.script(`navigator.clipboard.writeText = async (text) => { window.copied = text }`)
	p.press(keyEnter)
	p.until(`window.copied === text("#command")`)
	p.checkNames()
}

// checkNames looks at the page as a screen reader does.
func (p *tab) checkNames() {
	if !p.devTools {
		return
	}
	var tree struct {
		Nodes []struct {
			Ignored    bool
			Role, Name struct{ Value string }
		}
	}
	p.callDevTools("Accessibility.getFullAXTree", fields{}, &tree)
	checked := 0
	for _, node := range tree.Nodes {
		if !node.Ignored &&
			slices.Contains(strings.Fields("textbox combobox slider button radio checkbox image"), node.Role.Value) {
			if checked++; len(node.Name.Value) <= 1 {
				p.t.Errorf("a %s has no name", node.Role.Value)
			}
		}
	}
	if checked < 15 {
		p.t.Errorf("a screen reader finds only %d controls and pictures", checked)
	}
}

func errorsAtTheirFields(p *tab) {
	for _, c := range []struct{ control, bad, says, good string }{
		{"#formula", "sin(x))", "column 7", "sin(x)"},
		{"#formula", "<b>x</b>", "<b>x</b>", "sin(x)"},
		{"#name-0", "1", `"1"`, "x"},
		{"#low-0", "q", "unknown name", "0"},
		{"#high-0", "-1", "backwards", "2*pi"},
		{"#size", "1e-30", "Not reached", "0.02"},
	} {
		p.retype(c.control, c.bad)
		p.complains(c.control, c.says)
		p.until(`text("#network .badge") === "" && $("#download").disabled && !$("b")`)
		p.retype(c.control, c.good)
		p.shows("'sin(x)' --on 'x=0:2*pi' --tol 0.02")
		p.until(`!$("[aria-invalid]") && all(".error").every((e) => !e.checkVisibility())`)
	}
}

func tables(p *tab) {
	p.click("[value=table] + span")
	p.chooseFile("messy.csv", MessyTable)
	p.complains("#table", "id under “Columns to ignore”")
	p.retype("#ignore", "id")
	p.complains("#table", "line 6")
	p.click("[name=dropBad]")
	p.shows("slant fit messy.csv --ignore id --drop-bad-rows --hidden 9")
	p.until(`text("#network .badge") === "Not proven" && text("#network .notes").includes("dropped 1 row")`)
	p.checkNames()

	p.dropFile("<i>.csv", strconv.Quote(strings.Replace(CurveTable, "level", "<i>level</i>", 1)))
	p.shows("slant fit '<i>.csv' --pieces 9")
	p.until(`text("#network .title") === "<i>level</i> in <i>.csv" && !$("i")`)
	p.click("[value=tol] + span")
	p.shows("--tol 0.02")
	p.reload()
	p.shows("slant fit '<i>.csv' --tol 0.02")
	p.until(`text("#network .badge") === "Proved"`)

	p.dropFile("huge.csv", fmt.Sprintf("new Uint8Array(%d)", maxTableBytes+1))
	p.complains("#table", "over the 8 MiB")
}

func address(p *tab) {
	const first, second = "'exp(t)' --on t=-1:1 --units 5 --precision float32",
		"'t^2+t/2' --on t=-1:1 --units 5 --precision float32"
	p.shows(first)
	p.retype("#formula", "t^2+t/2")
	p.shows(second)
	p.until(`location.hash.includes("formula=t^2%%2Bt/2&on=t=-1:1")`)
	p.script("history.back()")
	p.shows(first)
	p.until(`$("#formula").value === "exp(t)" && $("#name-0").value === "t" && $("#size").value === "5"`)
	p.script("history.forward()")
	p.shows(second)
	p.reload()
	p.shows(second)

	p.script(`location.hash = "goal=nonsense&seed=-1&on=%%&unknown=1"`)
	p.complains("#name-0", "%")
}

func comparing(p *tab) {
	p.script(`window.epochs = new Set();
		new MutationObserver(() => text("#trained .badge") === "Training" && epochs.add(text("#trained .facts")))
			.observe($("#trained"), {subtree: true, childList: true})`)
	p.click("#compare")
	p.until(`$("#rivals").ariaBusy === "false" && epochs.size > 10`)
	p.until(`all("#rivals .title").map((e) => e.textContent).join() === "Slant steps,Fewest pieces,Trained" &&
		all("#rivals .badge").every((e) => e.textContent === "Proved")`)
	p.until(`all("#rivals img").length === 9 &&
		all("#rivals img").every((image) => image.naturalWidth > 0)`)
	p.until(`text("#trained .value") === text("#network .value") && $("#steps").offsetTop === $("#trained").offsetTop`)
	p.checkNames()

	before := p.text("#trained .facts")
	if p.devTools {
		p.emulate("prefers-reduced-motion", "reduce")
	}
	p.click("#retrain")
	p.until(`$("#rivals").ariaBusy === "false" && $("#trained code").textContent.includes("--seed 1") &&
		text("#trained .facts") !== %q`, before)
}

// emulate is for Chromium alone.
func (p *tab) emulate(feature, value string) {
	p.callDevTools("Emulation.setEmulatedMedia", fields{"features": []fields{{"name": feature, "value": value}}}, nil)
	p.t.Cleanup(func() { p.callDevTools("Emulation.setEmulatedMedia", fields{"features": []fields{}}, nil) })
}

func downloading(p *tab) {
	for _, format := range evaluate[[]string](p, `all("#format option:not([hidden])").map((option) => option.value)`) {
		p.choose("#format", format)
		p.shows("-o network." + format)
		p.click("#download")
		want := p.File("export", Changes{"format": format})
		eventually(p.t, "the "+format+" file arrived", func() bool {
			saved, err := os.ReadFile(filepath.Join(p.downloads, "network."+format))
			return err == nil && bytes.Equal(saved, want)
		})
	}
}

func replacingWork(p *tab) {
	p.script(`location.hash = "formula=sin(9*x*y*z)&on=x=0:3&on=y=0:3&on=z=0:3&activation=tanh&goal=units&units=200"`)
	eventually(p.t, "the search began", func() bool { return len(p.work.inside) == 1 })
	p.script(`location.hash = "formula=cos(x)"`)
	p.shows("cos(x)")
	eventually(p.t, "the search stopped", func() bool { return len(p.work.inside) == 0 })
	if kept := p.kept(); kept != 2 {
		p.t.Errorf("%d networks are kept, not just those of sin and cos", kept)
	}
}

func presets(p *tab) {
	for _, name := range evaluate[[]string](p, `all("#preset option").slice(1).map((option) => option.value)`) {
		p.choose("#preset", name)
		p.settle()
		if p.text("#network .badge") != "Proved" || p.text("#lesson") == "" {
			p.t.Errorf("%s: %s", name, p.text("main"))
		}
	}
}

func integers(p *tab) {
	const offered = `all("#format option").filter((option) => !option.hidden).map((option) => option.value).join()`
	p.choose("#precision", "int32")
	p.complains("#size", "under “Output step”")
	p.retype("#input-step", "0")
	p.complains("#input-step", "above 0")
	p.retype("#input-step", "2^-6")
	p.retype("#output-step", "0.01")
	p.until(offered + ` === "json,c,h,v" && !$("#download").disabled && $("#goal-part").hidden && $("#unfit").hidden &&
		text("#network dt") === "Bytes of data" && all("#network img").length === 2 &&
		text("#command").endsWith("--precision int32 --input-step '2^-6' --output-step 0.01 -o network.h")`)
	p.choose("#format", "v")
	p.choose("#precision", "float32")
	p.until(`$("#steps-part").hidden && text("#command").endsWith("--precision float32 -o network.h")`)
}

func narrowAndDark(p *tab) {
	p.resize(320, 640)
	p.until(`$("#rivals").ariaBusy === "false" && all("#rivals img").length === 9 &&
		all("figure img").every((image) => Math.abs(image.naturalWidth - image.parentElement.clientWidth) <= 1)`)
	p.until(`innerWidth === 320 && all("body *").every((e) => e.getBoundingClientRect().right <= innerWidth)`)
	p.until(`all("select").every((e) => e.offsetWidth === 0 || e.offsetWidth >= 100)`)

	p.click("#compare")
	p.until(`all("#network img").length === 3 && $("#network img").naturalWidth === $("#network .pictures").clientWidth`)
	if !p.devTools {
		return
	}
	const look = `getComputedStyle(document.body).backgroundColor`
	p.emulate("prefers-color-scheme", "light")
	ground, light := evaluate[string](p, look), evaluate[[]string](p, picturesScript)
	p.emulate("prefers-color-scheme", "dark")
	p.until(look+` !== %q && $("#network img").src !== %q`, ground, light[0])
}
