package team

import (
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestEachTaskRunsOnceOnAFreeMember(t *testing.T) {
	for _, size := range []int{1, 2, 5} {
		team, busy := New(size), make([]atomic.Bool, size)
		for round := range 3000 {
			runs := make([]int, round%9)
			team.Run(len(runs), func(member, task int) {
				if busy[member].Swap(true) {
					t.Errorf("member %d has two tasks at once", member)
				}
				runs[task]++
				busy[member].Store(false)
			})
			for task, n := range runs {
				if n != 1 {
					t.Fatalf("task %d of %d ran %d times", task, len(runs), n)
				}
			}
		}
	}
}

func TestAPanicReachesTheCallerAndSparesTheTeam(t *testing.T) {
	team := New(2)
	for _, faulty := range []int{1, 0, -1} { // a helper, the caller, and then neither
		var cause any
		func() {
			defer func() { cause = recover() }()
			meeting := make(chan struct{})
			team.Run(2, func(member, _ int) {
				select { // so that each member has one task
				case meeting <- struct{}{}:
				case <-meeting:
				}
				if member == faulty {
					panic("a faulty task")
				}
			})
		}()
		if strings.Contains(fmt.Sprint(cause), "a faulty task") != (faulty >= 0) {
			t.Errorf("with member %d at fault, the caller got %v", faulty, cause)
		}
	}
}

func TestHelpersComeAndGo(t *testing.T) {
	team := New(2)
	for range 3 {
		meeting := make(chan struct{})
		team.Run(2, func(_, task int) { // returns only if both tasks run at once
			if task == 0 {
				meeting <- struct{}{}
			} else {
				<-meeting
			}
		})
		for began := time.Now(); team.helpers[0].present.Load(); time.Sleep(patience) {
			if time.Since(began) > time.Minute {
				t.Fatal("an idle helper stays")
			}
		}
	}
}

func TestWorkThatComesAsAHelperLeavesIsShared(t *testing.T) {
	team := New(2)
	for round := 0; round < 2000 && !t.Failed(); round++ {
		meeting := make(chan struct{})
		team.Run(2, func(_, _ int) {
			select {
			case meeting <- struct{}{}:
			case <-meeting:
			case <-time.After(time.Minute):
				t.Error("no helper came")
			}
		})
		for began := time.Now(); time.Since(began) < patience*time.Duration(950+round%100)/1000; {
			runtime.Gosched()
		}
	}
}
