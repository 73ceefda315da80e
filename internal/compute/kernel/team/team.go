// Package team shares short tasks among threads without allocating.
package team

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"
)

// patience is how long a thread polls before it gives up its processor. Waking
// a sleeping thread takes about this long, which is as long as a whole step of training.
const patience = 100 * time.Microsecond

// Team runs tasks on the calling goroutine and on helpers, which leave by
// themselves when work stops coming. It serves one caller at a time.
type Team struct {
	helpers   []helper
	work      func(member, task int)
	tasks     int
	unclaimed atomic.Int64
	pending   atomic.Int64
	finished  chan struct{}
	fault     atomic.Pointer[string]
}

type helper struct {
	present atomic.Bool
	serve   func() // made once, because a go statement with arguments allocates
}

// New returns a team of size members, the caller included.
func New(size int) *Team {
	t := &Team{helpers: make([]helper, max(size, 1)-1), finished: make(chan struct{}, 1)}
	for i := range t.helpers {
		t.helpers[i].serve = func() { t.serve(i) }
	}
	return t
}

// Size counts the members.
func (t *Team) Size() int { return len(t.helpers) + 1 }

// Run calls work once for each task from 0 up to tasks, and returns when all are done.
// Calls that overlap in time get different members, which are below [Team.Size].
// A panic in a task is raised again on the caller's goroutine, where a server can survive it.
func (t *Team) Run(tasks int, work func(member, task int)) {
	if tasks <= 1 || len(t.helpers) == 0 {
		for task := range tasks {
			work(0, task)
		}
		return
	}
	t.work, t.tasks = work, tasks
	t.pending.Store(int64(tasks))
	t.unclaimed.Store(int64(tasks))
	for i := range min(len(t.helpers), tasks-1) {
		if h := &t.helpers[i]; h.present.CompareAndSwap(false, true) {
			go h.serve()
		}
	}
	t.drain(0)
	poll(func() bool { return len(t.finished) > 0 })
	<-t.finished
	if t.fault.Load() != nil {
		panic(*t.fault.Swap(nil))
	}
}

func (t *Team) serve(helper int) {
	present, wanted := &t.helpers[helper].present, func() bool { return t.unclaimed.Load() > 0 }
	// Work that comes just as it leaves has found it present, and so started no other.
	for stays := true; stays; stays = wanted() && present.CompareAndSwap(false, true) {
		for poll(wanted) {
			t.drain(helper + 1)
		}
		present.Store(false)
	}
}

// drain reads the job only after a claim, which keeps Run from returning and changing it.
func (t *Team) drain(member int) {
	for left := t.unclaimed.Load(); left > 0; left = t.unclaimed.Load() {
		if t.unclaimed.CompareAndSwap(left, left-1) {
			t.attempt(member, t.tasks-int(left))
			if t.pending.Add(-1) == 0 {
				t.finished <- struct{}{}
			}
		}
	}
}

func (t *Team) attempt(member, task int) {
	defer func() {
		if cause := recover(); cause != nil {
			t.fault.CompareAndSwap(nil, new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
		}
	}()
	t.work(member, task)
}

// poll reports whether ready came true before patience ran out.
func poll(ready func() bool) bool {
	for began := time.Now(); time.Since(began) < patience; runtime.Gosched() {
		for range 1000 {
			if ready() {
				return true
			}
		}
	}
	return false
}
