package main

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

const (
	progressDelay   = 300 * time.Millisecond // quick work shows no bar
	progressRefresh = 100 * time.Millisecond
	eraseLine       = "\r\x1b[K"
)

// progress is a bar on standard error. It is nil, and its methods do nothing, without a terminal.
type progress struct {
	out   io.Writer
	label string
	bytes bool

	mu   sync.Mutex
	next time.Time
	bar  *progressbar.ProgressBar
}

// startProgress prepares a bar. With bytes it shows sizes and a rate, otherwise a share.
func (a *app) startProgress(label string, bytes bool) *progress {
	if !isRich(a.stderr) {
		return nil
	}
	return &progress{out: a.stderr, label: label, bytes: bytes, next: time.Now().Add(progressDelay)}
}

// update reports the work done so far. A total of 0 or less is unknown.
func (p *progress) update(done, total int64) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if now.Before(p.next) {
		return
	}
	p.next = now.Add(progressRefresh)
	if total <= 0 {
		total = -1
	} else {
		done = min(done, total-1) // a full bar would finish itself
	}
	if p.bar == nil {
		p.bar = p.newBar(total)
	} else if total > 0 && total != p.bar.GetMax64() {
		p.bar.ChangeMax64(total)
	}
	_ = p.bar.Set64(done) // work goes on if the terminal has gone
}

func (p *progress) newBar(total int64) *progressbar.ProgressBar {
	options := []progressbar.Option{
		progressbar.OptionSetWriter(p.out),
		progressbar.OptionSetDescription(p.label),
		progressbar.OptionSetWidth(20),
		progressbar.OptionUseANSICodes(true),
		progressbar.OptionShowBytes(p.bytes),
		progressbar.OptionSpinnerType(14),
		progressbar.OptionSetSpinnerChangeInterval(0),
	}
	if p.bytes || total < 0 {
		options = append(options, progressbar.OptionShowCount())
	}
	return progressbar.NewOptions64(total, options...)
}

// finish replaces a bar that has been shown with a line that says what is left to do.
func (p *progress) finish(remaining string) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		fmt.Fprint(p.out, eraseLine, remaining)
	}
}

// clear takes the bar off the screen, so that a line can be printed. The next update draws it again.
func (p *progress) clear() { p.finish("") }
