package web

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/base/fault"
	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/format"
)

func TestErrorsNameTheirField(t *testing.T) {
	s := NewSite(t)
	for _, c := range []struct {
		changes            Changes
		field, says, offer string
	}{
		{Changes{"formula": " "}, "formula", "type a formula", ""},
		{Changes{"formula": "sin(x"}, "formula", "column", ""},
		{Changes{"formula": "x*temp_1 + z"}, "formula", "unknown name", "temp_1"},
		{Changes{"formula": "x²+θ"}, "formula", "unknown name", "θ"},
		{Changes{"formula": "sine(x)"}, "formula", "sine", ""},
		{Changes{"formula": "sin"}, "formula", "sin", ""},
		{Changes{"formula": "log(x)"}, "formula", "undefined", ""},
		{Changes{"formula": "x\x1b[201~"}, "formula", "control character", ""},
		{Changes{"formula": "k = 2\ny = k*x*t"}, "formula", "line 2", "t"},
		{Changes{"formula": "a = x\nb = 2x"}, "formula", "one output", ""},
		{Changes{"formula": "@go.mod"}, "formula", "column 1", ""},
		{Changes{"ranges": On()}, "formula", "range", ""},
		{Changes{"ranges": On("x=0:1", "x=0:1")}, "name-1", "x", ""},
		{Changes{"ranges": On("x=0:1", "2=0:1")}, "name-1", "2", ""},
		{Changes{"ranges": On("x=0:1", "y=(:1")}, "low-1", "column", ""},
		{Changes{"ranges": On("x=0:")}, "high-0", "high end", ""},
		{Changes{"ranges": On("x=2:1")}, "high-0", "backwards", ""},
		{Changes{"tol": "0"}, "size", "above 0", ""},
		{Changes{"tol": "NaN"}, "size", "above 0", ""},
		{Changes{"tol": "1e-30"}, "size", "float64", ""},
		{Changes{"formula": "floor(x)"}, "size", "jump", ""},
		{Changes{"goal": "units", "units": "2.5"}, "size", "whole number", ""},
		{Changes{"activation": "tanh(t)"}, "activation", "unknown name", ""},
		{Changes{"precision": "half"}, "precision", "half", ""},
		{Changes{"format": "../x"}, "format", "format", ""},
		{Changes{"source": "table", "table": "gone"}, "table", "choose the file again", ""},
		{s.WithTable("t.csv", "", Changes{}), "table", "", ""},
		{s.WithTable("t.csv", MessyTable, Changes{}), "table", "use id under “Columns to ignore”", ""},
		{s.WithTable("t.csv", MessyTable, Changes{"ignore": "id"}), "table", "line 6", ""},
		{s.WithTable("t.csv", MessyTable, Changes{"ignore": "id, q", "target": "y"}), "ignore", `no column "q"`, ""},
		{s.WithTable("t.csv", MessyTable, Changes{"ignore": "id", "target": "q"}), "target", `no column "q"`, ""},
		{s.WithTable("t.csv", "x,y\n1,2\n2,\"1,000\"\n", Changes{}), "table", "“Decimal mark”", ""},
		{s.WithTable("t.csv", CurveTable, Changes{"encoding": "morse"}), "encoding", "unknown encoding", ""},
		{s.WithTable("t.csv", "x,\xb0C\n1,2\n2,3\n", Changes{}), "table", "windows-1252 under “Encoding”", ""},
		{s.WithTable("t.csv", CurveTable, Changes{"sheet": "2"}), "sheet", "sheet", ""},
		{s.WithTable("t.csv", CurveTable, Changes{"skip": "-1"}), "skip", "whole number", ""},
		{s.WithTable("t.csv", LabelTable, Changes{}), "size", "labels", ""},
		{s.WithTable("t.csv", CurveTable, Changes{"goal": "units", "units": "10000"}), "size", "out of range", ""},
		{s.WithTable("t.csv", CurveTable, Changes{"goal": "units", "activation": "step"}), "activation", "", ""},
	} {
		f := s.answers(s.File("network", c.changes))[0].Fault
		if f == nil || f.Field != c.field || !strings.Contains(f.Message, c.says) || f.Input != c.offer {
			t.Errorf("%v: got %+v, want %q at %s, offering %q", c.changes, f.describe(), c.says, c.field, c.offer)
		}
	}
}

func (f *complaint) describe() any {
	if f == nil {
		return "no fault"
	}
	return *f
}

func TestAFormatThatCannotHoldTheNetworkSaysSo(t *testing.T) {
	s := NewSite(t)
	if f := s.answers(s.File("export", Changes{"activation": "tanh", "format": "csv"}))[0].Fault; f == nil ||
		f.Field != fieldFormat {
		t.Errorf("got %+v", f.describe())
	}
}

func TestTheMenuHasEveryFormat(t *testing.T) {
	reply := httptest.NewRecorder()
	NewSite(t).handler().ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "http://localhost/", nil))
	for _, f := range format.All() {
		if !strings.Contains(reply.Body.String(), `<option value="`+f.Extension[1:]+`"`) {
			t.Errorf("the page lacks %s", f.Extension)
		}
	}
}

func TestADownloadIsOfTheNetworkOnShow(t *testing.T) {
	s := NewSite(t)
	shown, other := s.Cards("network", nil)[0], s.Cards("network", Changes{"tol": "0.1"})[0]
	if !bytes.Equal(NewSite(t).File("export", Changes{"mark": shown.Mark}), s.File("export", nil)) {
		t.Error("a new server finds the same network, and must give it")
	}
	if f := s.answers(s.File("export", Changes{"mark": other.Mark}))[0].Fault; f == nil ||
		!strings.Contains(f.Message, "no longer") {
		t.Errorf("got %+v", f.describe())
	}
}

func TestAdviceNamesControls(t *testing.T) {
	for want, advice := range map[string]fault.Text{
		"make it the “Column to learn”":          fault.Textf("make it the %s", option.Targets),
		"a, 2 under “Columns to ignore”":         fault.Textf("%s", option.Ignore.Set("a, 2")),
		"comma under “Decimal mark”":             fault.Textf("%s", option.DecimalMark.Set(",")),
		"or the command's --norm 2":              fault.Textf("or %s", option.Norm.Set("2")),
		"a table (.c, .h or .go under “Export”)": fault.Textf("a table (%s)", option.Lookup),
		"a longer --timeout on slant serve":      fault.Textf("a longer %s", option.Deadline),
		"no column --tol":                        fault.Textf("no column %s", "--tol"),
	} {
		if got := advice.In(onPage); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	page, _ := embedded.ReadFile("page/index.html")
	script, _ := embedded.ReadFile("page/size.js")
	for name, control := range controls {
		label := control.label
		if !bytes.Contains(page, []byte(">"+label+"<")) && !bytes.Contains(script, []byte(strconv.Quote(label))) {
			t.Errorf("the page has no %q for %s", label, name)
		}
	}
}

func provenError(t *testing.T, c *card) float64 {
	t.Helper()
	bound, err := strconv.ParseFloat(strings.TrimPrefix(c.Facts[1].Value, "≤ "), 64)
	if err != nil || c.Verdict != slant.Proved {
		t.Fatalf("%s has no proof: %v, %v", c.Place, c.Facts, c.Notes)
	}
	return bound
}

func TestTheBoundOnShowIsRoundedUp(t *testing.T) {
	_, report, err := slant.Compile(t.Context(),
		slant.Formula("sin(x)", On("x=0:2*pi")...), slant.CompileOptions{Tolerance: 0.02})
	if shown := provenError(t, NewSite(t).Cards("network", nil)[0]); err != nil ||
		shown < report.Bound || shown > 1.001*report.Bound {
		t.Errorf("the page shows %v for %v: %v", shown, report.Bound, err)
	}
}

func TestComparisonIsAtEqualSizeAndHonest(t *testing.T) {
	cards := NewSite(t).Cards("compare", nil)
	steps, best, live, trained := cards[0], cards[1], cards[2:len(cards)-1], cards[len(cards)-1]
	if best.Title != "Fewest pieces" || !strings.Contains(best.About, "may exist") ||
		provenError(t, best) >= provenError(t, steps) || provenError(t, best) >= provenError(t, trained) {
		t.Errorf("%s has %v, beside %v and %v", best.Title, best.Facts, steps.Facts, trained.Facts)
	}
	units, _ := strconv.Atoi(best.Facts[0].Value)
	if trained.Facts[0].Value != best.Facts[0].Value || steps.Facts[0].Value != strconv.Itoa(units-1+units%2) {
		t.Errorf("the sizes are %v, %v and %v", steps.Facts[0], best.Facts[0], trained.Facts[0])
	}
	if len(live) < liveFrames/2 || len(live) > liveFrames || live[0].Pictures[0].SVG == live[len(live)-1].Pictures[0].SVG {
		t.Errorf("there are %d frames, which must be many and differ", len(live))
	}
	for _, frame := range live {
		if !frame.Live || frame.Verdict != "" || slices.ContainsFunc(frame.Pictures,
			func(p picture) bool { return strings.Contains(p.SVG+p.Caption, "proven") }) {
			t.Fatalf("a frame of training claims something: %v, %v", frame.Verdict, frame.Facts)
		}
	}
}

func TestTrainingIsStreamedAndStopsWithThePage(t *testing.T) {
	s := NewSite(t)
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	page := &leavingPage{httptest.NewRecorder(), leave}
	s.handler().ServeHTTP(page, httptest.NewRequestWithContext(ctx, http.MethodPost,
		"http://localhost/private/compare", bytes.NewReader(Changes{}.body())))
	all := s.answers(page.Body.Bytes())
	if len(all) > 5 || all[len(all)-1].Card.Verdict == slant.Proved {
		t.Errorf("the page left at the first frame, and yet %d cards were made", len(all))
	}
}

// leavingPage goes away once it has been sent a frame of training.
type leavingPage struct {
	*httptest.ResponseRecorder
	leave func()
}

func (p *leavingPage) Flush() {
	if bytes.Contains(p.Body.Bytes(), []byte(`"live":true`)) {
		p.leave()
	}
}

func TestOnlyAProofIsCalledOne(t *testing.T) {
	s := NewSite(t)
	if best := s.Cards("compare", Changes{"activation": "tanh"})[1]; best.Title != "Best found" {
		t.Errorf("a tanh network is called %q", best.Title)
	}
	for _, table := range []string{CurveTable, LabelTable} {
		for _, c := range s.Cards("compare", s.WithTable("t.csv", table, Changes{"goal": "units", "units": "3"})) {
			if c.Verdict == slant.Proved || c.Badge == "Proved" || c.Title == "Fewest pieces" || len(c.Pictures) == 0 {
				t.Errorf("%s: %s, %s, %d pictures; %s", c.Place, c.Title, c.Badge, len(c.Pictures), c.About)
			}
		}
	}
}

func TestEveryKindOfNetworkIsDrawn(t *testing.T) {
	s := NewSite(t)
	for _, changes := range []Changes{
		{"formula": "1"},
		{"formula": "sin(x)/x", "ranges": On("x=-3:3")},
		{"activation": "step", "tol": "0.2"},
		{"activation": "x/(1+abs(x))"},
		{"formula": "x*y", "ranges": On("x=-1:1", "y=-1:1"), "tol": "0.3"},
		{"formula": "x+abs(y)+z", "ranges": On("x=-1:1", "y=-1:1", "z=0:1"), "tol": "0.3"},
		s.WithTable("t.csv", CurveTable, Changes{"tol": "2"}),
		s.WithTable("t.csv", strings.Replace(CurveTable, "t,level", "<a>&,</text>", 1),
			Changes{"goal": "units", "units": "2"}),
		s.WithTable("t.csv", MessyTable, Changes{"ignore": "id", "dropBad": true, "goal": "units", "units": "2"}),
		s.WithTable("t.csv", LabelTable, Changes{"goal": "units", "units": "2"}),
	} {
		c := s.Last("network", changes)
		if len(c.Pictures) == 0 {
			t.Errorf("%v has no picture: %v", changes, c.Notes)
		}
		for _, p := range c.Pictures {
			var err error
			for decoder := xml.NewDecoder(strings.NewReader(p.SVG)); err == nil; {
				_, err = decoder.Token()
			}
			if !errors.Is(err, io.EOF) || p.Caption == "" || p.Description == "" {
				t.Errorf("%v: %q, %q: %v", changes, p.Caption, p.Description, err)
			}
		}
	}
}

func FuzzRequest(f *testing.F) {
	f.Add("sin(x)", "x", "0", "1", "0.1", "relu")
	f.Add("x*y", "x", "-pi", "1/0", "1e-400", "x^2")
	f.Add("1e308*x", "x", "-1", "1", "1e300", "tanh")
	f.Add("-h", "h", "1e-320", "2e-320", "1", "step")
	handler := newServer(200*time.Millisecond, io.Discard).handler()
	f.Fuzz(func(t *testing.T, formula, name, low, high, tolerance, activation string) {
		body := Changes{"formula": formula, "ranges": []slant.Range{{Name: name, Low: low, High: high}},
			"tol": tolerance, "activation": activation}.body()
		reply := httptest.NewRecorder()
		handler.ServeHTTP(reply,
			httptest.NewRequest(http.MethodPost, "http://localhost/private/network", bytes.NewReader(body)))
		if len(body) <= maxRequestBytes && (reply.Code != http.StatusOK || reply.Body.Len() == 0) {
			t.Errorf("status %d: %s", reply.Code, reply.Body)
		}
	})
}
