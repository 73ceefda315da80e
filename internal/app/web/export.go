package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/base/words"
	"github.com/slant-nn/slant/internal/format"
)

func (r *request) fileName() string { return "network" + r.format.Extension }

func (r *request) clamps() bool { return r.Clamp && r.format.Takes(option.Clamp) }

// firstByte ends an export as soon as it writes.
type firstByte struct{ reached bool }

func (f *firstByte) Write([]byte) (int, error) {
	f.reached = true
	return 0, errors.ErrUnsupported
}

// unfitFormats asks the exporters themselves, so that the page has no rules of its own to go stale.
// A format that is slow to decide stays on offer.
func (r *result) unfitFormats(ctx context.Context) map[string]string {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second) // the search may have used all the time
	defer cancel()
	unfit := map[string]string{}
	for _, f := range format.All() {
		holdsAny := f.IsModel() && !f.Sums
		if holdsAny || f.Sums && r.report.Evaluation != "" { // choosing such a one builds another network
			continue
		}
		var file firstByte
		_, err := r.net.Export(ctx, &file, f.Extension, slant.ExportOptions{})
		if err != nil && !file.reached && ctx.Err() == nil {
			unfit[f.Extension[1:]] = worded(err)
		}
	}
	return unfit
}

// mark tells the network on show from one that was built again for the same request, and had more or less time.
func (r *result) mark() string { return fmt.Sprint(r.report.Bound, r.card("", "").Facts) }

func (s *server) export(ctx context.Context, w http.ResponseWriter, r *request) error {
	built, err := s.build(ctx, r, nil)
	if err != nil {
		return err
	}
	if r.Mark != "" && r.Mark != built.mark() {
		return at(fieldFormat,
			errors.New("the server no longer has the network on show, and a new search found another: reload the page"))
	}
	var file bytes.Buffer // whole, so that a failure leaves no half of a file in the downloads
	report, err := built.net.Export(ctx, &file, r.format.Extension, slant.ExportOptions{Clamp: r.clamps()})
	if err != nil {
		return at(fieldFormat, err)
	}
	var notes []string
	if report.Bound > 0 && r.format.Lookup {
		notes = append(notes, "Its own proven error is at most "+words.AtMost(report.Bound, 4)+".")
	}
	for _, note := range report.NotesIn(inNotes) {
		notes = append(notes, "Note: "+note+".")
	}
	w.Header().Set("Slant-Note", url.PathEscape(strings.Join(notes, " ")))
	attach(w, r.fileName())
	_, err = file.WriteTo(w)
	return err
}

// attach marks the answer as a file. Its name is one of ours, and needs no escaping.
func attach(w http.ResponseWriter, name string) {
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", `attachment; filename="`+name+`"`)
}
