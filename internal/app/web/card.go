package web

import (
	"net/http"
	"strings"

	"github.com/slant-nn/slant"
	"github.com/slant-nn/slant/internal/app/claim"
	"github.com/slant-nn/slant/internal/base/words"
)

// answer is a line that the server sends. It has one of its fields. page/server.js has the twins of these types.
type answer struct {
	Fault *complaint `json:"fault,omitzero"`
	Card  *card      `json:"card,omitzero"`
	Table string     `json:"table,omitzero"`
}

// card is a network in words and pictures. Bounds are worded here, since they must be rounded outward.
type card struct {
	Place    string        `json:"place"` // the id of its element
	Title    string        `json:"title"`
	About    string        `json:"about,omitzero"`
	Verdict  slant.Verdict `json:"verdict,omitzero"`
	Badge    string        `json:"badge,omitzero"`
	Facts    []fact        `json:"facts,omitzero"`
	Pictures []picture     `json:"pictures,omitzero"`
	Notes    []string      `json:"notes,omitzero"`
	Command  string        `json:"command,omitzero"`

	Live    bool     `json:"live,omitzero"`
	Samples bool     `json:"samples,omitzero"`
	Spread  float64  `json:"spread,omitzero"`
	Columns []string `json:"columns,omitzero"`

	Unfit map[string]string `json:"unfit,omitzero"` // the formats that cannot hold it, each with the reason
	Mark  string            `json:"mark,omitzero"`
}

type fact struct {
	Label  string `json:"label"`
	Value  string `json:"value"`
	Detail string `json:"detail"`
}

// card gives the size first, and then the one figure to compare networks by.
func (r *result) card(place, title string) *card {
	report := &r.report
	c := &card{Place: place, Title: title, Verdict: report.Verdict, Badge: "Not proven", Command: r.command.String()}
	c.Notes, c.Facts = append(c.Notes, report.Notes...), []fact{sizeFact(report, r.net)}
	if report.Verdict != slant.Proved {
		c.Facts = append(c.Facts, measuredFacts(report)...)
		return c
	}
	c.Badge = "Proved"
	c.Facts = append(c.Facts, proofFacts(report)...)
	if floor := claim.Floor(report); floor != "" {
		c.Notes = append(c.Notes, floor)
	}
	return c
}

func number(n int) string {
	digits, _, _ := strings.Cut(words.Count(n, ""), " ")
	return digits
}

func sizeFact(r *slant.Report, net *slant.Network) fact {
	if r.Integers != nil {
		return bytesFact(r)
	}
	detail := "affine"
	if hidden := len(r.Shape) - 2; hidden > 0 && r.Units > 0 {
		if detail = words.Shorten(string(net.Layers()[0].Activation())); hidden > 1 {
			detail += ", in " + words.Count(hidden, "layer")
		}
	}
	return fact{"Units", number(r.Units), detail + ", " + string(r.Precision)}
}

func proofFacts(r *slant.Report) []fact {
	scope := claim.Scope(r)
	if r.Evaluation != "" {
		scope += ", as a lookup table"
	}
	facts := []fact{{"Proven error", "≤ " + words.AtMost(r.Bound, 4), scope}}
	if r.Worst != nil {
		place := strings.TrimSuffix("at "+claim.WorstPoint(r, "\u00a0=\u00a0", 4), "at ")
		facts = append(facts, fact{"Worst found", words.AtLeast(r.Worst.Error, 4), place})
	}
	switch {
	case r.Integers != nil:
		return append(facts, stepsFact(r))
	case r.Pieces == 0:
		return append(facts, fact{"Rounding", words.About(r.Rounding, 2), "counted in the proven error"})
	case claim.HasFewestPieces(r):
		return append(facts, fact{"Pieces", number(r.Pieces), "proven the fewest for " + piecesGoal(r)})
	case r.PiecesLowerBound > 1:
		return append(facts, fact{"Pieces", number(r.Pieces), "proven: it takes at least " + number(r.PiecesLowerBound)})
	}
	return append(facts, fact{"Pieces", number(r.Pieces), "of a piecewise-linear function"})
}

func piecesGoal(r *slant.Report) string {
	if r.Tolerance == nil {
		return "this error"
	}
	return "this tolerance"
}

func measuredFacts(r *slant.Report) (facts []fact) {
	main := func(f *slant.Figures, detail string) fact {
		if f.Accuracy != nil {
			return fact{"Accuracy", words.AtLeast(100**f.Accuracy, 4) + "%", detail}
		}
		return fact{"RMS error", words.About(f.RMSE[0], 4), detail}
	}
	facts = append(facts, main(r.Train, "measured on "+words.Count(r.Train.Rows, "row")))
	if r.Train.MaxError != nil {
		facts = append(facts, fact{"Largest error", words.About(r.Train.MaxError[0], 4), "measured at the rows alone"})
	}
	if r.Validation != nil {
		facts = append(facts, main(r.Validation, "on "+words.Count(r.Validation.Rows, "held-out row")))
	} else if r.Pieces > 0 {
		facts = append(facts, fact{"Pieces", number(r.Pieces), "by least squares"})
	}
	return facts
}

// stream sends a card at once. It can ignore a failure: the page has gone, and then the request's context ends too.
func stream(w http.ResponseWriter, c *card) {
	_ = send(w, answer{Card: c})
	_ = http.NewResponseController(w).Flush()
}
