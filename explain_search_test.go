package slant

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/slant-nn/slant/internal/search"
)

func TestASearchThatUsedUpItsShareOfTheTimeSaysSo(t *testing.T) {
	var report Report
	err := new(problem).explainFailure(t.Context(), &search.Failure{Cause: context.DeadlineExceeded}, search.Options{}, &report)
	if report.Verdict != Unknown || !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(err.Error(), "a longer --timeout") {
		t.Errorf("verdict %q, error %v", report.Verdict, err)
	}
}
