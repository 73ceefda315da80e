// Package web is the page that slant serve shows, and the server behind it.
// Its routes are private to the page, and may change with it.
package web

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"io/fs"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/slant-nn/slant/internal/base/option"
	"github.com/slant-nn/slant/internal/format"
)

//go:embed page
var embedded embed.FS

//go:embed page/index.html
var index string

// The limits of a server. docs/serve.md lists them for users.
const (
	maxHeaderBytes  = 64 << 10 // other local servers' cookies come here too
	maxRequestBytes = 64 << 10
	maxTableBytes   = 8 << 20

	workers    = 3   // requests computed at once: a page sends one at a time
	uploaders  = 2   // tables received at once
	maxWaiting = 128 // requests queued for each of these
	maxWait    = 10 * time.Second

	transferTime = 10 * time.Second // to send a request or to take an answer
	uploadTime   = 2 * time.Minute  // a table may come through a slow tunnel
	shutdownTime = 2 * time.Second

	keptTableBytes   = 32 << 20
	keptNetworkBytes = 128 << 20
)

type server struct {
	timeout       time.Duration
	log           *log.Logger
	work, uploads *gate
	tables        *recent[[]byte]
	networks      *recent[*result]
}

func newServer(timeout time.Duration, faults io.Writer) *server {
	return &server{
		timeout: timeout, log: log.New(faults, "slant: ", 0),
		work: newGate(workers), uploads: newGate(uploaders),
		tables: newRecent[[]byte](keptTableBytes), networks: newRecent[*result](keptNetworkBytes),
	}
}

func (s *server) handler() http.Handler {
	page, _ := fs.Sub(embedded, "page") // fails only for a path that is not valid
	routes := http.NewServeMux()
	routes.Handle("GET /", http.FileServerFS(page))
	routes.HandleFunc("GET /{$}", sendPage)
	routes.Handle("POST /private/table", answering(s.receiveTable))
	routes.Handle("POST /private/network", s.working(s.showNetwork))
	routes.Handle("POST /private/compare", s.working(s.compare))
	routes.Handle("POST /private/export", s.working(s.export))
	routes.Handle("POST /private/samples", s.working(sendSamples))
	return s.guard(routes)
}

// sendPage fills the page's menu from the table of formats.
func sendPage(w http.ResponseWriter, _ *http.Request) {
	var menu strings.Builder
	for _, f := range format.All() {
		label := f.Name
		if !strings.EqualFold("."+label, f.Extension) {
			label += " (" + f.Extension + ")"
		}
		fmt.Fprintf(&menu, `<option value="%s" title="%s" data-clamps="%t" data-integers="%t" data-floats="%t">%s</option>`,
			f.Extension[1:], html.EscapeString(f.About), f.Takes(option.Clamp), f.Integers, !f.OnlyIntegers,
			html.EscapeString(label))
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	// Fails only if the browser has gone.
	_, _ = io.WriteString(w, strings.Replace(index, "<!-- formats -->", menu.String(), 1))
}

// Serve answers on a listener until ctx is done, which also cancels the work in hand.
// The timeout is for the work on one request, and faults takes those of the server itself.
func Serve(ctx context.Context, listener net.Listener, timeout time.Duration, faults io.Writer) error {
	return newServer(timeout, faults).serve(ctx, listener)
}

func (s *server) serve(ctx context.Context, listener net.Listener) error {
	front := &http.Server{
		Handler: s.handler(), ErrorLog: s.log, MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout: transferTime, WriteTimeout: maxWait + s.timeout + transferTime, IdleTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- front.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTime)
	defer cancel()
	if front.Shutdown(grace) != nil { // a browser keeps spare connections open
		return front.Close()
	}
	return nil
}

// working reads a request, and does its job once a worker is free. The page
// drops a request that a newer one replaces, and that cancels the job's context.
func (s *server) working(job func(context.Context, http.ResponseWriter, *request) error) http.Handler {
	return answering(func(w http.ResponseWriter, r *http.Request) error {
		// Only once the body has been read to its end does net/http notice a dropped connection.
		body, err := readBody(w, r, maxRequestBytes)
		if err != nil {
			return err
		}
		var asked request
		if err := json.Unmarshal(body, &asked); err != nil {
			return fmt.Errorf("the request cannot be read; reload the page: %w", err)
		}
		if err := asked.check(); err != nil {
			return err
		}
		if err := s.work.enter(r.Context()); err != nil {
			return err
		}
		defer s.work.leave()
		ctx, cancel := context.WithTimeout(r.Context(), s.timeout)
		defer cancel()
		if err := job(ctx, w, &asked); r.Context().Err() == nil {
			return err
		}
		return r.Context().Err() // whatever else failed, this was the cause
	})
}

func readBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, &complaint{
			status:  http.StatusRequestEntityTooLarge,
			Message: fmt.Sprintf("this is more than the %d KiB that the page takes; the command takes more", limit>>10),
		}
	}
	return body, err
}

// answering sends a handler's error to the page.
func answering(handle func(http.ResponseWriter, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Once an answer has begun, an error means that the page or the server is going. The page sees the answer end early.
		if err := handle(w, r); err != nil && w.Header().Get("Content-Type") == "" {
			complaintOf(err).send(w)
		}
	})
}

// send writes a line of JSON. The page reads one such line, or a stream of them.
func send(w http.ResponseWriter, message answer) error {
	w.Header().Set("Content-Type", "application/json")
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false) // it would swell the pictures, and no browser reads this type as HTML
	return encoder.Encode(message)
}
