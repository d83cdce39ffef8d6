package model

// streams follows the latest few runs of misses that lie near each other.
type streams struct {
	list [8]stream
	next int // the one to give up for a new one
}

type stream struct {
	line uint64 // that it has reached
	run  int    // how often it has moved up
}

// streamReach is how many lines from a stream's latest miss the next may lie.
const streamReach = 8

// find returns the stream that a line belongs to, or else starts one there and returns nil.
func (s *streams) find(line uint64) *stream {
	for i := range s.list {
		if line-s.list[i].line+streamReach <= 2*streamReach {
			return &s.list[i]
		}
	}
	s.list[s.next] = stream{line: line}
	s.next = (s.next + 1) % len(s.list)
	return nil
}

// advance reports whether a miss carries on a stream, in either direction, and from which line.
func (s *streams) advance(line uint64) (previous uint64, near bool) {
	at := s.find(line)
	if at == nil {
		return 0, false
	}
	previous, at.line = at.line, line
	return previous, true
}

// follow returns how often the stream of a miss has moved up, and whether this miss moved it.
func (s *streams) follow(line uint64) (run int, ahead bool) {
	at := s.find(line)
	if at == nil {
		return 0, false
	}
	if ahead = line > at.line; ahead {
		at.line, at.run = line, at.run+1
	}
	return at.run, ahead
}
