package app_test

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/lintel/lintel/modules/model/app"
	model "github.com/lintel/lintel/modules/model/contract"
	"github.com/lintel/lintel/modules/model/domain"
)

func TestRetriesAreBoundedAndWaitAsAnnounced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		attempts := 0
		retrier := app.Retrier{Idle: time.Minute, Secrets: []string{"b"}, Attempt: func(context.Context, model.Request, func(model.Progress), func()) (model.Reply, error) {
			attempts++
			return model.Reply{}, domain.Faultf(domain.Passing, "b is busy")
		}}
		start, announced := time.Now(), time.Duration(0)
		_, err := retrier.Stream(t.Context(), model.Request{}, func(progress model.Progress) {
			announced += time.Duration(progress.Retry.WaitMs) * time.Millisecond
		})
		if attempts != 8 || err == nil || !strings.HasSuffix(err.Error(), "gave up after 8 attempts: [hidden] is busy") {
			t.Errorf("%d attempts, then %v", attempts, err)
		}
		if waited := time.Since(start); waited < 30*time.Second || waited > 40*time.Second || (waited-announced).Abs() > 10*time.Millisecond {
			t.Errorf("waited %s and announced %s", waited, announced)
		}
	})
}

func TestASlowStreamOrReaderIsNotIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		retrier := app.Retrier{Idle: time.Minute, Attempt: func(ctx context.Context, _ model.Request, observe func(model.Progress), alive func()) (model.Reply, error) {
			for range 10 {
				time.Sleep(59 * time.Second)
				alive()
			}
			observe(model.Progress{Text: "at last"})
			return model.Reply{}, ctx.Err()
		}}
		if _, err := retrier.Stream(t.Context(), model.Request{}, func(model.Progress) { time.Sleep(time.Hour) }); err != nil {
			t.Error(err)
		}
	})
}
