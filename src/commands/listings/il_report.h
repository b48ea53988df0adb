// What `il` prints, as text and as JSON.
#pragma once

#include "pvanalyze/listings/il/assembly_facts.h"
#include "pvanalyze/listings/il/assembly_file.h"
#include "pvanalyze/listings/il/il_listing.h"
#include "pvanalyze/report/json_writer.h"
#include "pvanalyze/report/result_document.h"
#include "sections.h"

namespace pvanalyze {

struct AssemblyOverview {
  const il::AssemblyFile& file;
  il::AssemblyFacts facts;
  il::CodeTotals totals;
  std::string_view pdb_state;
};

// `assembly` and `totals`.
Json overview_json(const AssemblyOverview& overview);
// Those, `types` and `methods`.
ResultDocument contents_document(const AssemblyOverview& overview, const std::vector<il::TypeRow>& types);
Sections contents_sections(const AssemblyOverview& overview, const std::vector<il::TypeRow>& types);

void write_listing(JsonWriter& json, const il::Listing& listing);
Section section_of(const il::Listing& listing);

// A line without the numbers that an edit elsewhere shifts: its token, offset or line number.
std::string without_positions(std::string_view line);

}  // namespace pvanalyze
