package web

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// startBrowser starts Chromium, or skips the test.
func startBrowser(t *testing.T) context.Context {
	path, err := exec.LookPath(cmp.Or(os.Getenv("SLANT_TEST_CHROMIUM"), "chromium"))
	if err != nil {
		t.Skipf("this needs chromium on PATH, or its path in SLANT_TEST_CHROMIUM: %v", err)
	}
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.WSURLReadTimeout(2 * time.Minute),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // as root it will not start otherwise
	})
	allocator, release := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(release)
	browser, stop := chromedp.NewContext(allocator)
	t.Cleanup(stop)
	if err := chromedp.Do(browser); err != nil {
		t.Fatal(err)
	}
	return browser
}

// tab is the page, on a server of its own. Whatever reaches its console fails the test.
type tab struct {
	*site
	t   *testing.T
	ctx context.Context
}

func openTab(browser context.Context, t *testing.T, fragment string) *tab {
	s := NewSite(t)
	ctx, closeTab := chromedp.NewContext(browser)
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	var listening sync.WaitGroup
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range messages {
			if err == nil {
				t.Errorf("the console has: %s", message.Text)
			}
		}
	})
	t.Cleanup(func() {
		closeTab()
		cancel()
		listening.Wait()
	})
	p := &tab{s, t, ctx}
	p.do(chromedp.EmulateViewport(1280, 900), chromedp.Navigate(s.url+"/#"+fragment))
	p.settle()
	return p
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, steps...); err != nil {
		p.t.Fatal(err)
	}
}

// inPage gives a script some short names.
func inPage(script string) string {
	return `{ const $ = (s) => document.querySelector(s), all = (s) => [...document.querySelectorAll(s)],
		text = (s) => $(s)?.checkVisibility() ? $(s).textContent : ""; ` + script + ` }`
}

func evaluate[T any](p *tab, script string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](inPage(script), chromedp.EvalAwaitPromise))
	if err != nil {
		p.t.Fatalf("%s: %v", script, err)
	}
	return value
}

func (p *tab) text(selector string) string {
	p.t.Helper()
	return evaluate[string](p, fmt.Sprintf("text(%q)", selector))
}

// until waits for a condition in JavaScript. It asks afresh each time, so it outlasts a reload.
func (p *tab) until(format string, args ...any) {
	p.t.Helper()
	condition := fmt.Sprintf(format, args...)
	eventually(p.t, condition, func() bool {
		holds, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool](inPage("Boolean("+condition+")")))
		return err == nil && holds
	})
}

func (p *tab) settle() {
	p.t.Helper()
	p.until(`$("#network").ariaBusy === "false" && all("#network img").every((image) => image.complete && image.naturalWidth > 0)`)
}

// shows waits until the network on show is that of a command with these words in it.
func (p *tab) shows(words string) {
	p.t.Helper()
	p.until(`text("#command").includes(%q) && !$(".stale") && $("#network").ariaBusy === "false"`, words)
	p.settle()
}

// complains waits for an error that is tied to a control.
func (p *tab) complains(control, says string) {
	p.t.Helper()
	p.until(`$(%[1]q).ariaInvalid === "true" && text("#" + $(%[1]q).getAttribute("aria-describedby")).includes(%q) && all("[aria-invalid]").length === 1`, control, says)
}

// retype replaces the text of a box, key by key.
func (p *tab) retype(selector, text string) {
	p.t.Helper()
	p.do(chromedp.Evaluate[chromedp.Void](inPage(fmt.Sprintf("$(%[1]q).focus(); $(%[1]q).select()", selector))), chromedp.KeyEvent(text))
}

func (p *tab) choose(selector, value string) {
	p.t.Helper()
	evaluate[bool](p, fmt.Sprintf(`Object.assign($(%q), {value: %q}).dispatchEvent(new Event("input", {bubbles: true}))`, selector, value))
}

// centre scrolls to an element, and returns its middle and its width.
func (p *tab) centre(selector string) (x, y, width float64) {
	p.t.Helper()
	box := evaluate[[3]float64](p, fmt.Sprintf(`const e = $(%q); e.scrollIntoView({block: "nearest"});
		const r = e.getBoundingClientRect(); [r.x + r.width/2, r.y + r.height/2, r.width]`, selector))
	return box[0], box[1], box[2]
}

func (p *tab) click(selector string) {
	p.t.Helper()
	p.settle() // so that the layout holds still
	x, y, _ := p.centre(selector)
	p.do(chromedp.MouseClickXY(x, y))
}
