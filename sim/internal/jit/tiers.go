package jit

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/rvsim/rvsim/sim/internal/jit/codegen"
	"github.com/rvsim/rvsim/sim/internal/jit/native"
	"github.com/rvsim/rvsim/sim/internal/jit/region"
)

// A block is interpreted at first, and then translated quickly, with counters. Each time that generated
// code has spent its budget, its PC is a sample of where the time goes. A sample in quick code that has
// run often enough for its counts to be a guide has that code optimised.
const (
	defaultThreshold = 10
	// Next to interpreting it, vector code costs so many times more to translate, and a version of it so many.
	vectorCost, versionCost = 7, 3
	hotRuns                 = 2000
	// leastQuantum is how many instructions run between samples at first, and while there is quick code
	// to find.
	leastQuantum = 1 << 15
	// An instruction may be optimised for each optimiseCost that samples in quick code stand for. That
	// takes about half as long as they do.
	optimiseCost = 1200
	// refillCost is how many instructions can be interpreted in the time that it takes to warm up and
	// translate one, with room to spare.
	refillCost = 400
	// Once the cache has freeBytes, each further byte waits for so many instructions to be interpreted,
	// unless translated code has run as many.
	// A great deal of code that runs only a hundred times would otherwise never repay its translation.
	freeBytes   = 8 << 20
	waitPerByte = 8
)

// tiers is the state of the translations.
type tiers struct {
	cache   *codegen.Cache // nil until some code is hot
	builder *region.Builder
	guarded bool // see codegen.Options
	full    bool

	translated int    // instructions in the cache
	allowance  int    // instructions that may be optimised
	savings    uint64 // instructions that translated code has run, and that have paid for none yet
	quantum    uint64 // instructions until the next sample
	interval   uint64 // between samples, of late
	samples    uint64
}

// visit counts a visit to a site that has no code, and translates it if that is due.
func (e *engine) visit(s *region.Site) {
	if s.Visits < math.MaxInt32 {
		s.Visits++
	}
	e.observe(s)
	cost := 1
	if s.UsesVectors {
		cost = vectorCost
	}
	if int(s.Visits) >= e.threshold(cost) {
		e.translate(s, region.Quick)
	}
}

// threshold returns the visit at which a translation is due that costs so many times the usual.
func (e *engine) threshold(cost int) int { return 1 + cost*(e.opts.Threshold-1) }

// observe reports whether a translation of a site would have a version for the vector unit's state.
func (e *engine) observe(s *region.Site) bool { return !s.UsesVectors || s.Observe(&e.hart.V) }

// sample optimises the code at a site, if that is due. The site may be nil.
func (e *engine) sample(s *region.Site) {
	if s == nil || s.Tier == region.Optimised || s.Untranslatable {
		e.scheduleSample(min(e.interval+e.interval/32, codegen.MaxBudget))
		return
	}
	e.allowance += int(e.interval / optimiseCost)
	e.scheduleSample(max(e.interval/2, leastQuantum))
	if e.isDue(s) {
		e.observe(s)
		e.translate(s, region.Optimised)
	}
}

// scheduleSample varies the quantum, so that it does not keep step with a loop.
func (e *engine) scheduleSample(interval uint64) {
	const stride, spread = 613, 4096
	e.samples++
	e.interval, e.quantum = interval, interval-e.samples*stride%spread
}

// isDue reports whether quick code may be optimised now.
func (e *engine) isDue(s *region.Site) bool {
	affordable := e.allowance > 0 || e.opts.hotRuns != 0
	return affordable && s.Runs() >= cmp.Or(e.opts.hotRuns, hotRuns) && codegen.CanRun(e.hart)
}

// sampleReturn takes a sample where a function has returned to, if that is in a loop. A region that
// started at any other return would have only the rest of its function. The site may be nil.
func (e *engine) sampleReturn(s *region.Site) {
	if s != nil && s.Tier == region.Quick && !s.Considered && e.isDue(s) && e.builder.InLoop(s) {
		e.sample(s)
	} else {
		e.sampleSoon()
	}
}

// sampleSoon moves a sample to the next call or loop, if one is near.
func (e *engine) sampleSoon() {
	const tries = 3
	switch {
	case e.quantum < tries:
		e.quantum++
	case e.quantum == tries:
		e.scheduleSample(e.interval)
	default:
		e.quantum = 1
	}
}

// addVersion gives a site a version for the vector unit's state, once enough visits have wanted one.
// It reports whether the site's code has changed.
func (e *engine) addVersion(s *region.Site) bool {
	if !e.observe(s) {
		return false
	}
	s.Misses++
	if int(s.Misses) < e.threshold(versionCost) {
		return false
	}
	s.Misses = 0
	return e.translate(s, max(s.Tier, region.Quick))
}

// translate reports whether it has made new code.
func (e *engine) translate(s *region.Site, tier region.Tier) bool {
	if e.full || e.pause > 0 && (tier == region.Quick || e.cache == nil) {
		return false
	}
	if e.cache == nil && !e.openCache() {
		e.pause = math.MaxUint64 // the host denies executable memory
		return false
	}
	var r region.Region
	if tier == region.Quick {
		r = e.builder.Quick(s, max(e.opts.Threshold/3, 1))
	} else {
		r = e.builder.Optimised(s)
		e.allowance -= r.Size
	}
	used := e.cache.Used()
	err := e.cache.Compile(&r)
	switch {
	case err == nil:
		e.translated += r.Size
		if used > freeBytes && tier == region.Quick {
			e.payFor(e.cache.Used() - used)
		}
		return true
	case errors.Is(err, codegen.ErrFull):
		// What is there goes on running. It is flushed only once the rest has cost more than a refill.
		e.full = true
		e.pause = (uint64(max(e.translated, 1)) * refillCost) << min(e.refills, 16)
		e.refills++
	case s.Code == 0 && (len(r.Nodes) == 0 || r.Nodes[0].Site == s):
		s.Untranslatable = true
	}
	return false
}

// payFor takes the price of some bytes of code from the savings, and waits for the rest.
func (e *engine) payFor(bytes int) {
	price := uint64(bytes) * waitPerByte
	paid := min(price, e.savings)
	e.savings -= paid
	e.pause = price - paid
}

func (e *engine) openCache() bool {
	e.guarded = !e.opts.unguarded && e.memory.Guard()
	opts := codegen.Options{
		Size: e.opts.cacheSize, Count: e.opts.Count, Guarded: e.guarded,
		AVX512: native.HasAVX512(), Wide: native.SuitsWideVectors(), Crypto: native.HostCrypto(),
		Events: e.events(),
	}
	if e.opts.onlyAVX2 {
		opts.AVX512, opts.Wide, opts.Crypto = false, false, native.Crypto{AES: opts.Crypto.AES}
	}
	if e.opts.PerfMap != nil {
		opts.Installed = e.writePerfMap
	}
	cache, err := codegen.NewCache(e.guest, &e.sites, opts)
	if err != nil {
		return false
	}
	e.cache = cache
	e.builder = &region.Builder{Guest: e.guest, Sites: &e.sites, KeepBranches: opts.Count || opts.Events != nil}
	e.scheduleSample(leastQuantum)
	return true
}

func (e *engine) writePerfMap(r *region.Region, address uintptr, size int) {
	name := "runtime"
	if r != nil {
		name = [...]string{region.Quick: "quick", region.Optimised: "optimised"}[r.Tier]
		name += " " + e.opts.Describe(r.Nodes[0].PC)
	}
	_, _ = fmt.Fprintf(e.opts.PerfMap, "%x %x %s\n", address, size, name) // a profile must not end the run
}
