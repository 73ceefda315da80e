package web

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/slant-nn/slant"
)

// site is a server of the test's own. What command_test.go needs of it is exported.
type site struct {
	*server
	t   testing.TB
	url string

	interrupt func() // as Ctrl-C does
	hangUp    func() // as the end of the process does
}

func NewSite(t testing.TB) *site {
	s := newServer(5*time.Minute, t.Output())
	ctx, interrupt := context.WithCancel(t.Context())
	front := httptest.NewUnstartedServer(s.handler())
	front.Config.BaseContext = func(net.Listener) context.Context { return ctx }
	front.Start()
	t.Cleanup(func() {
		front.CloseClientConnections()
		front.Close()
	})
	return &site{s, t, front.URL, interrupt, front.CloseClientConnections}
}

// Changes are to the request that a fresh page sends, by the fields' names in JSON.
type Changes map[string]any

func On(ranges ...string) (domain []slant.Range) {
	for _, text := range ranges {
		name, ends, _ := strings.Cut(text, "=")
		low, high, _ := strings.Cut(ends, ":")
		domain = append(domain, slant.Range{Name: name, Low: low, High: high})
	}
	return domain
}

func (c Changes) body() []byte {
	fields := Changes{
		"source": "formula", "formula": "sin(x)", "ranges": On("x=0:2*pi"), "goal": "tol", "tol": "0.02", "units": "9",
		"activation": "relu", "precision": "float64", "format": "onnx",
		"optimizer": "adam", "view": view{Width: 860, Half: 420},
	}
	for name, value := range c {
		fields[name] = value
	}
	body, _ := json.Marshal(fields)
	return body
}

// endless is a request whose search runs far longer than any test. Were it let finish, its network would be kept.
func endless() Changes {
	return Changes{
		"formula": "sin(9*x*y*z)", "ranges": On("x=0:3", "y=0:3", "z=0:3"),
		"activation": "tanh", "goal": "units", "units": "200",
	}
}

func (s *site) try(ctx context.Context, route string, body []byte) (status int, reply []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.url+"/private/"+route, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	reply, err = io.ReadAll(response.Body)
	return response.StatusCode, reply, err
}

func (s *site) post(route string, body []byte) []byte {
	s.t.Helper()
	status, reply, err := s.try(s.t.Context(), route, body)
	if err != nil || status != http.StatusOK {
		s.t.Fatalf("%s: status %d, %v: %.300s", route, status, err, reply)
	}
	return reply
}

func (s *site) File(route string, changes Changes) []byte { return s.post(route, changes.body()) }

func (s *site) answers(reply []byte) (all []answer) {
	s.t.Helper()
	for line := range bytes.Lines(reply) {
		var a answer
		if err := json.Unmarshal(line, &a); err != nil {
			s.t.Fatalf("%v: %.300s", err, line)
		}
		all = append(all, a)
	}
	return all
}

func (s *site) Cards(route string, changes Changes) (cards []*card) {
	s.t.Helper()
	for _, a := range s.answers(s.File(route, changes)) {
		if a.Card == nil {
			s.t.Fatalf("%v: %+v", changes, a.Fault)
		}
		cards = append(cards, a.Card)
	}
	return cards
}

// Last is the card that stays on show.
func (s *site) Last(route string, changes Changes) *card {
	s.t.Helper()
	cards := s.Cards(route, changes)
	return cards[len(cards)-1]
}

// WithTable uploads a table, and adds it to the changes.
func (s *site) WithTable(name, text string, changes Changes) Changes {
	changes["source"], changes["file"], changes["table"] = "table", name, s.answers(s.post("table", []byte(text)))[0].Table
	return changes
}

func (s *site) kept() int {
	s.networks.lock.Lock()
	defer s.networks.lock.Unlock()
	return len(s.networks.entries)
}

// eventually waits for a condition. The limit is only so that a failure ends.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for limit := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

const (
	CurveTable = "t,level\n0,0\n1,1\n2,4\n3,9\n4,16\n5,25\n6,36\n7,49\n8,64\n9,81\n10,100\n11,121\n"
	MessyTable = "id;a;b;y\nr1;0;0;0\nr2;0;1,5;1\nr3;1;0;1\nr4;1;1;2\nr5;2;;3\n" +
		"r6;2;1;3\nr7;3;1;4\nr8;3;2;5\nr9;4;0;4\nr10;4;3;7\n"
	LabelTable = "a,b,kind\n0,0,cat\n0,1,cat\n1,0,cat\n1,1,cat\n0,2,cat\n4,4,dog\n4,5,dog\n5,4,dog\n5,5,dog\n6,4,dog\n"
)
