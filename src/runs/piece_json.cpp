#include "runs/piece_json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/digest.hpp"

namespace ulpscope::runs {
namespace {

using measure::Clue;
using measure::Rank;
using measure::Standing;
using report::Json;
using report::json_count;
using report::json_number;
using report::JsonCursor;

constexpr std::array named_ranks{std::pair("ulp", &Standing::ulp), std::pair("abs", &Standing::absolute),
                                 std::pair("rel", &Standing::relative),
                                 std::pair("failure", &Standing::failure)};

Json rank_json(const Rank& rank) {
  return Json::array({json_number(rank.score), json_count(rank.serial), rank.output});
}

Rank read_rank(const JsonCursor& json) {
  const std::vector cells = json.elements(3);
  if (std::isnan(cells[0].number())) cells[0].refuse("a score");
  return {cells[0].number(), cells[1].count_up_to(), cells[2].count_up_to()};
}

Json symptoms_json(const measure::Symptoms& symptoms) {
  Json clues = Json::array();
  for (const Clue& clue : symptoms.clues) {
    clues.push_back(Json::array({json_count(clue.serial), clue.output, static_cast<unsigned>(clue.kind),
                                 fmt::format("{:#x}", clue.input), json_number(clue.ulp_error),
                                 clue.is_zero_of_wrong_sign, clue.is_flushed, clue.should_be_finite,
                                 clue.is_nearest, clue.is_rounded_twice}));
  }
  return {{"unary", symptoms.is_unary},
          {"worst_score", json_number(symptoms.worst_score)},
          {"least_input", json_number(symptoms.least_input)},
          {"least_failing", json_number(symptoms.least_failing)},
          {"clues", std::move(clues)}};
}

measure::Symptoms read_symptoms(const JsonCursor& json, const Format& format) {
  measure::Symptoms symptoms{.is_unary = json["unary"].flag(),
                             .worst_score = json["worst_score"].number(),
                             .least_input = json["least_input"].number(),
                             .least_failing = json["least_failing"].number()};
  for (const JsonCursor& clue : json["clues"].elements()) {
    // The last two were added within the schema.
    const std::vector cells = clue.elements(clue.elements().size() > 8 ? 10 : 8);
    const auto kind =
        static_cast<Clue::Kind>(cells[2].count_up_to(static_cast<unsigned>(Clue::Kind::infinity_below)));
    symptoms.clues.push_back({cells[0].count_up_to(), cells[1].text(), kind,
                              cells[3].bits(kind == Clue::Kind::other ? f64 : format), cells[4].number(),
                              cells[5].flag(), cells[6].flag(), cells[7].flag(),
                              cells.size() > 8 && cells[8].flag(), cells.size() > 8 && cells[9].flag()});
  }
  return symptoms;
}

Json standing_json(const Standing& standing) {
  Json json{{"planned", json_count(standing.planned)},
            {"covers_range", standing.covers_range},
            {"bounded", standing.is_bounded},
            {"first_width", standing.first_width},
            {"judged", json_count(standing.judged)},
            {"differing", json_count(standing.differing)},
            {"worst_cases", Json::array()}};
  for (const Rank& rank : standing.worst_cases) json["worst_cases"].push_back(rank_json(rank));
  for (const auto& [name, rank] : named_ranks) json[name] = rank_json(standing.*rank);
  json["closest"] = rank_json(standing.closest);
  for (const auto& [kind, rank] : standing.failure_kinds) json["failure_kinds"][kind] = rank_json(rank);
  if (!standing.type_hint.empty()) json["type_hint"] = standing.type_hint;
  if (!standing.symptoms.clues.empty()) json["symptoms"] = symptoms_json(standing.symptoms);
  if (!standing.rerun_notes.empty()) json["rerun_notes"] = standing.rerun_notes;
  if (!standing.rerun_diagnosis.empty()) json["rerun_diagnosis"] = standing.rerun_diagnosis;
  return json;
}

Standing read_standing(const JsonCursor& json, const report::Row& row) {
  Standing standing{.planned = json["planned"].count(),
                    .covers_range = json["covers_range"].flag(),
                    .is_bounded = json["bounded"].flag(),
                    .first_width = static_cast<unsigned>(json["first_width"].count_up_to(UINT16_MAX)),
                    .judged = json["judged"].count(),
                    .differing = json["differing"].count(),
                    .rerun_notes = json.texts_of("rerun_notes"),
                    .rerun_diagnosis = json.texts_of("rerun_diagnosis")};
  for (const JsonCursor& rank : json["worst_cases"].elements(row.worst_cases.size()))
    standing.worst_cases.push_back(read_rank(rank));
  for (const auto& [name, rank] : named_ranks) standing.*rank = read_rank(json[name]);
  // Where a part's closest case was never saved, that of the whole cannot be known, and none may take its
  // place.
  const std::optional closest = json.find("closest");
  standing.closest = closest ? read_rank(*closest) : Rank{HUGE_VAL};
  for (const auto& [kind, judged] : row.failure_kinds)
    standing.failure_kinds[kind] = read_rank(json["failure_kinds"][kind]);
  standing.type_hint = json.text_of("type_hint");
  if (const auto symptoms = json.find("symptoms")) standing.symptoms = read_symptoms(*symptoms, row.format);
  return standing;
}

/// No reader could check its bytes one by one, so they follow their digest.
std::string bookmark_text(const std::string& bookmark) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text = digest_of(bookmark);
  for (const char letter : bookmark) {
    const auto byte = static_cast<unsigned char>(letter);
    text += {digits[byte / 16], digits[byte % 16]};
  }
  return text;
}

std::string read_bookmark(const JsonCursor& json) {
  const std::string& text = json.text();
  std::string bookmark;
  for (std::size_t at = digest_length; at + 2 <= text.size(); at += 2) {
    unsigned byte = 0;
    std::from_chars(text.data() + at, text.data() + at + 2, byte, 16);
    bookmark += static_cast<char>(byte);
  }
  if (!text.starts_with(digest_of(bookmark))) json.refuse("as it was saved");
  return bookmark;
}

}  // namespace

Json rows_json(const std::vector<report::Row>& rows) {
  Json json = Json::array();
  for (const report::Row& row : rows) json.push_back(report::row_json(row));
  return json;
}

std::vector<report::Row> read_rows(const JsonCursor& json) {
  std::vector<report::Row> rows;
  for (const JsonCursor& row : json.elements()) rows.push_back(report::read_row(row));
  return rows;
}

Json progress_json(const check::Piece& piece) {
  if (piece.is_whole() && piece.standings.empty()) return {{"whole", true}};
  Json json{{"whole", piece.is_whole()}, {"done", Json::array()}, {"standings", Json::array()}};
  for (const measure::Part& part : piece.done)
    json["done"].push_back(Json::array({json_count(part.begin), json_count(part.end)}));
  for (const Standing& standing : piece.standings) json["standings"].push_back(standing_json(standing));
  if (!piece.bookmark.empty()) json["bookmark"] = bookmark_text(piece.bookmark);
  return json;
}

void read_progress(const JsonCursor& json, check::Piece& piece) {
  const bool is_whole = json["whole"].flag();
  if (is_whole && !json.find("done")) {
    piece.done = {measure::Part()};
    return;
  }
  for (const JsonCursor& ends : json["done"].elements()) {
    const std::vector cells = ends.elements(2);
    const measure::Part part{cells[0].count_up_to(), cells[1].count_up_to(measure::Part::whole)};
    if (part.begin >= part.end || (!piece.done.empty() && part.begin <= piece.done.back().end))
      ends.refuse("a part that follows the one before");
    piece.done.push_back(part);
  }
  if (const auto bookmark = json.find("bookmark")) piece.bookmark = read_bookmark(*bookmark);
  if (piece.is_whole() != is_whole || (!piece.bookmark.empty() && !piece.done.empty()))
    json["done"].refuse(is_whole ? "the whole" : "unfinished");

  const bool has_counts =
      std::ranges::any_of(piece.rows, [](const report::Row& row) { return row.inputs > 0; });
  if (!has_counts && json["standings"].elements().empty()) return;
  for (const JsonCursor& standing : json["standings"].elements(piece.rows.size()))
    piece.standings.push_back(read_standing(standing, piece.rows[piece.standings.size()]));
}

}  // namespace ulpscope::runs
