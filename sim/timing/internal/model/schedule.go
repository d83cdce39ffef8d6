package model

// schedule is a pipe's issue queue: when each of its latest instructions has the pipe, earliest first.
type schedule struct {
	turns []turn // slides along all, so that a new one at the end moves no others
	all   []turn
}

type turn struct{ start, end Ticks }

func newSchedule(size int) schedule {
	all := make([]turn, 4*size)
	return schedule{all[:size], all}
}

// room returns when the queue has a free place.
func (s *schedule) room() Ticks { return s.turns[0].end }

// gap returns the first time from ready on at which the pipe is free for a length, and how many
// instructions come before that.
func (s *schedule) gap(ready, length Ticks) (start Ticks, place int) {
	turns := s.turns
	start, place = max(ready, turns[0].end), len(turns)
	for turns[place-1].end > start {
		place--
	}
	for ; place < len(turns) && turns[place].start < start+length; place++ {
		start = turns[place].end
	}
	return start, place
}

// book takes a gap, and lets the earliest instruction go.
func (s *schedule) book(place int, start, length Ticks) {
	size := len(s.turns)
	if cap(s.turns) == size {
		s.turns = s.all[:copy(s.all, s.turns)]
	}
	turns := s.turns[:size+1]
	for i := size; i > place; i-- {
		turns[i] = turns[i-1]
	}
	turns[place] = turn{start, start + length}
	s.turns = turns[1:]
}
