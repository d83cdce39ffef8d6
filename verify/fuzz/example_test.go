package fuzz_test

import (
	"context"
	"fmt"
	"log"

	"github.com/rvsim/rvsim/verify/fuzz"
)

func ExampleCampaign() {
	campaign := fuzz.Campaign{Checker: new(fuzz.Checker), Seed: 7, Count: 10}
	report, err := campaign.Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Programs, "programs,", len(report.Findings), "findings")
	// Output: 10 programs, 0 findings
}
