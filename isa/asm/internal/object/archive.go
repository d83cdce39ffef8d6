package object

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
)

// Archive is a static library in the format of GNU ar. It is safe for concurrent use.
type Archive struct {
	members map[string]func() (*Object, error) // by the symbols that they define
}

const (
	archiveMagic     = "!<arch>\n"
	memberHeaderSize = 60
	indexMember      = "/"
	longNamesMember  = "//"
)

// ReadArchive parses an archive's index. Its members are parsed when first asked for.
func ReadArchive(name string, data []byte) (*Archive, error) {
	if !bytes.HasPrefix(data, []byte(archiveMagic)) {
		return nil, fmt.Errorf("%s: not an archive", name)
	}
	var index, longNames []byte
	byOffset := map[int]func() (*Object, error){}
	for offset := len(archiveMagic); offset < len(data); {
		member, content, ok := cutMember(data[offset:])
		switch {
		case !ok:
			return nil, fmt.Errorf("%s: the archive is damaged at byte %d", name, offset)
		case member == indexMember:
			index = content
		case member == longNamesMember:
			longNames = content
		default:
			byOffset[offset] = sync.OnceValues(func() (*Object, error) {
				return Read(name+"("+memberName(member, longNames)+")", content)
			})
		}
		offset += memberHeaderSize + len(content) + len(content)%2
	}
	a := &Archive{members: map[string]func() (*Object, error){}}
	if len(byOffset) > 0 {
		if err := a.readIndex(index, byOffset); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return a, nil
}

func cutMember(b []byte) (name string, content []byte, ok bool) {
	const nameEnd, sizeStart, sizeEnd = 16, 48, 58
	if len(b) < memberHeaderSize {
		return "", nil, false
	}
	size, err := strconv.Atoi(strings.TrimSpace(string(b[sizeStart:sizeEnd])))
	if err != nil || size < 0 || size > len(b)-memberHeaderSize {
		return "", nil, false
	}
	return strings.TrimSpace(string(b[:nameEnd])), b[memberHeaderSize:][:size], true
}

// memberName decodes "name/", and "/12" for the name at that offset in longNames.
func memberName(name string, longNames []byte) string {
	if at, err := strconv.Atoi(strings.TrimPrefix(name, "/")); err == nil && at >= 0 && at < len(longNames) {
		long, _, _ := bytes.Cut(longNames[at:], []byte("\n"))
		name = string(long)
	}
	return strings.TrimSuffix(name, "/")
}

// readIndex parses a count, that many offsets of members, and the names that they define.
func (a *Archive) readIndex(index []byte, byOffset map[int]func() (*Object, error)) error {
	const word = 4
	if len(index) < word || uint64(binary.BigEndian.Uint32(index)) >= uint64(len(index)/word) {
		return errors.New("the archive has no GNU symbol index; make it with ar rcs")
	}
	count := int(binary.BigEndian.Uint32(index))
	names := string(index[word*(1+count):])
	for i := range count {
		var symbol string
		symbol, names, _ = strings.Cut(names, "\x00")
		if a.members[symbol] == nil {
			a.members[symbol] = byOffset[int(binary.BigEndian.Uint32(index[word*(1+i):]))]
		}
	}
	return nil
}

// Member returns the first member that defines symbol, or nil.
func (a *Archive) Member(symbol string) (*Object, error) {
	if member := a.members[symbol]; member != nil {
		return member()
	}
	return nil, nil
}
