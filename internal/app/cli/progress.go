package cli

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/base/words"
)

// showProgress shows long work on one line of a terminal, or to a host, and nowhere else. Stopping clears the line.
func (a *app) showProgress(into *func(slant.Progress)) (stop func()) {
	if file, isFile := a.stderr.(*os.File); a.host == nil && (!isFile || !term.IsTerminal(int(file.Fd()))) {
		return func() {}
	}
	var latest atomic.Pointer[slant.Progress]
	latest.Store(&slant.Progress{Stage: "reading", Done: -1})
	*into = func(progress slant.Progress) { latest.Store(&progress) }
	var drawing sync.WaitGroup
	began, width, done := time.Now(), 0, make(chan struct{})
	drawing.Go(func() {
		for {
			select {
			case <-time.After(250 * time.Millisecond): // quick work ends before that
				now := *latest.Load()
				text := progressText(now, time.Since(began))
				if a.host != nil {
					a.host.send(event{Progress: &progressEvent{now.Stage, now.Done, now.Loss, text}})
					continue
				}
				fmt.Fprintf(a.stderr, "\r%-*s", width, text)
				width = max(width, utf8.RuneCountInString(text))
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		if drawing.Wait(); width > 0 {
			fmt.Fprintf(a.stderr, "\r%*s\r", width+2, "") // and the ^C that the terminal may have echoed
		}
	}
}

func progressText(progress slant.Progress, elapsed time.Duration) string {
	const barWidth = 20
	text := progress.Stage
	if progress.Done >= 0 {
		share := min(progress.Done, 1)
		text += fmt.Sprintf(" [%-*s] %2d%%", barWidth, strings.Repeat("=", int(share*barWidth)), int(share*100))
	}
	if progress.Loss > 0 {
		text += "  loss " + words.About(progress.Loss, 3)
	}
	return fmt.Sprintf("%s  %.0f s", text, elapsed.Seconds())
}
