package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/rvsim/rvsim/isa"
	"github.com/rvsim/rvsim/vstate"
)

// machineFlags choose one machine among those that the specification allows.
func machineFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "vlen", DefaultText: "128", Usage: "`BITS` in a vector register: a power of two up to 65536"},
		&cli.StringFlag{Name: "agnostic", Value: "ones", Usage: "`FILL` of agnostic lanes: ones, undisturbed or random"},
		&cli.StringFlag{Name: "vl-policy", Value: "max", Usage: "vl when VLMAX < AVL < 2*VLMAX: `POLICY` is max, half or random"},
		&cli.Uint64Flag{Name: "seed", Usage: "`N` seeds the random fill and vl policy"},
		&cli.BoolFlag{Name: "trap-misaligned", Usage: "trap on a vector access that is not aligned to its element"},
		&cli.StringFlag{Name: "isa", Value: "max", Usage: "allow only the `ISA` of a string such as rv64gcv_zvl256b, or of a profile such as rva23u64"},
		&cli.StringFlag{Name: "cpu", Usage: "take the machine from QEMU's `OPTIONS`, such as rv64,v=true,vlen=256"},
	}
}

// machine reads machineFlags.
func machine(c *cli.Context) (isa.Ext, vstate.Config, error) {
	config := vstate.Config{Seed: c.Uint64("seed"), TrapMisaligned: c.Bool("trap-misaligned")}
	if err := applyQEMUOptions(c, "vlen", "agnostic", "vl-policy"); err != nil {
		return 0, config, fmt.Errorf("--cpu: %w", err)
	}
	target, err := isa.ParseArch(c.String("isa"))
	if err != nil {
		return 0, config, fmt.Errorf("--isa: %w", err)
	}
	if config.VLEN = cmp.Or(target.MinVLEN, vstate.MinVLEN); c.IsSet("vlen") {
		if config.VLEN, err = readVLEN(c.String("vlen")); err != nil {
			return 0, config, fmt.Errorf("--vlen: %w", err)
		}
	}
	if !target.Ext.Has(isa.V) && target.Ext.Has(isa.Zve32x) {
		config.Embedded = target.ELEN()
	}
	if err := config.Validate(); err != nil {
		return 0, config, fmt.Errorf("--vlen: %w", err)
	}
	err = cmp.Or(checkLeastVLEN(config.VLEN, target.MinVLEN), parseFlag(c, "agnostic", &config.Agnostic), parseFlag(c, "vl-policy", &config.VLPolicy))
	return target.Ext, config, err
}

// readVLEN refuses 0, which a Config takes for the default.
func readVLEN(text string) (int, error) {
	vlen, err := strconv.Atoi(text)
	if err != nil || vlen == 0 {
		return 0, fmt.Errorf("%q is not a VLEN", text)
	}
	return vlen, nil
}

func checkLeastVLEN(vlen, promised int) error {
	if vlen < promised {
		return fmt.Errorf("--vlen: %d is less than the %d that --isa promises", vlen, promised)
	}
	return nil
}

// applyQEMUOptions sets those of the wanted flags that --cpu stands for, unless they were given themselves.
// Every extension is on already, so one that is asked for is only checked.
func applyQEMUOptions(c *cli.Context, wanted ...string) error {
	if !c.IsSet("cpu") {
		return nil
	}
	options := strings.Split(c.String("cpu"), ",")
	flags := map[string]string{"agnostic": "undisturbed"}
	if model := options[0]; model != "rv64" && model != "max" && model != "rva22u64" && model != "rva23u64" {
		return fmt.Errorf("the model is %q, not rv64, max, rva22u64 or rva23u64", model)
	}
	for _, option := range options[1:] {
		key, value, _ := strings.Cut(strings.ToLower(strings.TrimSpace(option)), "=")
		on := slices.Contains([]string{"", "true", "on", "yes", "y"}, value)
		off := slices.Contains([]string{"false", "off", "no", "n"}, value)
		switch key = strings.TrimPrefix(key, "x-"); {
		case key == "vlen":
			flags["vlen"] = value
		case key == "elen" && value == "64", key == "vext_spec" && value == "v1.0", strings.HasPrefix(key, "rvv_") && off:
		case key == "vext_spec":
			return fmt.Errorf("%s is not supported; rvsim has v1.0", option)
		case !on && !off && key != "elen":
			return fmt.Errorf("%s is neither true nor false", option)
		case key == "rvv_ta_all_1s" || key == "rvv_ma_all_1s":
			flags["agnostic"] = "ones"
		case key == "rvv_vl_half_avl":
			flags["vl-policy"] = "half"
		case off || key == "elen":
			return fmt.Errorf("%s takes something away; name what is left with --isa", option)
		default:
			if _, err := isa.ParseArch("max_" + key); err != nil {
				return err
			}
		}
	}
	for _, name := range wanted {
		if value, ok := flags[name]; ok && !c.IsSet(name) {
			if err := c.Set(name, value); err != nil {
				return err
			}
		}
	}
	return nil
}
