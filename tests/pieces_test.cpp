#include <random>
#include <set>

#include "core/packing.hpp"
#include "measure/tiling.hpp"
#include "runs/piece_json.hpp"
#include "runs/saved_run.hpp"
#include "runs/schedule.hpp"
#include "support/support.hpp"

namespace ulpscope::test {
namespace {

using measure::Part;

std::string timeless_text(std::vector<report::Row> rows) {
  for (report::Row& row : rows) row.seconds = 0;
  return report::text_of(runs::rows_json(rows));
}

check::Piece through_json(const check::Piece& piece) {
  const std::string name = "piece";
  const auto rows = report::Json::parse(report::text_of(runs::rows_json(piece.rows)));
  const auto progress = report::Json::parse(report::text_of(runs::progress_json(piece)));
  check::Piece copy{.job = piece.job, .rows = runs::read_rows({rows, name})};
  runs::read_progress({progress, name}, copy);
  return copy;
}

struct Division {
  std::string name;
  check::Request request;
  std::uint64_t search_steps = 0;
};

std::vector<Division> divisions() {
  const auto on_host = [](const std::string& function, const std::string& type, const std::string& max_ulp) {
    return check::Request{
        .names = {function}, .types = {type}, .samples = 20000, .device = "host", .max_ulp = max_ulp};
  };
  check::Request every_input = on_host("sin", "f32", "0.5");
  every_input.ranges = {"1:1.005"};
  check::Request relative = on_host("log", "f32", "");
  relative.max_rel = "4e-8";
  return {{"passing", on_host("exp", "f32", "")},
          {"failing", on_host("exp", "f32", "0.3")},
          {"every_input", every_input},
          {"relative", relative},
          {"two_outputs", on_host("sincos", "f32", "0.4")},
          {"integer_output", on_host("frexp", "f64", "")},
          {"pairs", on_host("atan2", "f32", "0.6")},
          {"mpfr", on_host("jn", "f32", "1")},
          {"search", on_host("exp", "f32", ""), 3},
          {"search_with_walks", on_host("cbrt", "f64", ""), 9},
          {"search_of_two_outputs", on_host("sincos", "f32", ""), 3}};
}

class Divided : public testing::TestWithParam<Division> {};

/// Each stint is as short as can be, and passes through the format of the result file.
TEST_P(Divided, AddsUpToTheUnbrokenRun) {
  check::Request request = GetParam().request;
  if (GetParam().name == "mpfr") request.samples = 300;
  const check::CheckRun run({request}, {.search_steps = GetParam().search_steps,
                                        .sweep = {.tile_length = 2048, .batch_length = 65536}});
  const std::vector whole = run.run();
  ASSERT_TRUE(whole.at(0).was_measured()) << whole.at(0).reason;

  std::vector<check::Piece> pieces;
  check::CheckRun::Session session(run);
  for (const std::uint64_t index : {2, 0, 1}) {
    const std::optional part = runs::Shard{index, 3}.part_of(0, run.outline(0).is_divisible);
    if (!part) continue;
    check::Piece sum;
    while (!sum.missing(*part).empty()) {
      const check::Piece piece = session.work(0, {sum.missing(*part).front(), 0, sum.bookmark});
      ASSERT_TRUE(piece.rows.at(0).was_measured()) << piece.rows.at(0).reason;
      EXPECT_FALSE(piece.rows.at(0).exhaustive);
      sum.add(piece);
      sum = through_json(sum);
      pieces.push_back(piece);
    }
  }
  ASSERT_GE(pieces.size(), 3);
  check::Piece all;
  for (const check::Piece& piece : pieces) all.add(through_json(piece));
  EXPECT_TRUE(all.is_whole());
  EXPECT_EQ(timeless_text(all.rows), timeless_text(whole));
  if (GetParam().search_steps == 0) {
    EXPECT_THROW(all.add(pieces.front()), DeviceError);
  }
}

INSTANTIATE_TEST_SUITE_P(Pieces, Divided, testing::ValuesIn(divisions()),
                         [](const auto& each) { return each.param.name; });

TEST(Tiling, TakesEveryTupleOfABoxOnceHoweverItIsDivided) {
  const measure::Tile box{
      .inputs = {0, std::uint64_t{3} * 11 * 4, {{{100, 0, 3}, {200, 0, 11}, {300, 0, 4}}}}};
  const measure::Tiling tiling({box}, {.arity = 3}, 4);
  std::set<std::array<Bits, 3>> seen;
  std::uint64_t serial = 0;
  for (std::uint64_t shard = 0; shard < 7; ++shard) {
    const Part part = runs::Shard{shard, 7}.part_of(0, true).value_or(Part());
    std::vector<measure::Tile> tiles;
    tiling.cut(tiling.serial_at(part.begin), tiling.serial_at(part.end), tiles);
    for (const measure::Tile& tile : tiles) {
      EXPECT_EQ(tile.inputs.serial, serial);
      serial += tile.inputs.count;
      for (std::uint64_t index = 0; index < tile.inputs.count; ++index) {
        const auto [x, y, z] = measure::slice_of(tile.inputs, index, 1).axes;
        EXPECT_TRUE(x.first - 100 < 3 && y.first - 200 < 11 && z.first - 300 < 4);
        seen.insert({x.first, y.first, z.first});
      }
    }
  }
  EXPECT_EQ(serial, box.inputs.count);
  EXPECT_EQ(seen.size(), box.inputs.count);
}

TEST(Schedule, GivesOutEverythingOnceAmongWorkersThatComeAndGo) {
  constexpr std::size_t workers = 4;
  constexpr std::size_t jobs = 9;
  constexpr std::uint64_t long_job = 6;
  std::mt19937_64 random(1);
  runs::Schedule schedule(workers, 2);
  for (std::size_t job = 0; job < jobs; ++job) schedule.add(job, {Part()}, true, 2, false);
  std::vector<check::Piece> done(jobs);
  std::vector<std::optional<runs::Order>> orders(workers);
  std::set<std::size_t> helpers;
  for (int turn = 0; !schedule.jobs().empty(); ++turn) {
    ASSERT_LT(turn, 100000);
    const std::size_t worker = random() % workers;
    const std::optional order = std::exchange(orders[worker], std::nullopt);
    if (random() % 20 == 0) {
      schedule.abandon(worker, order);
      continue;
    }
    if (order) {
      const Part given = order->stint.part;
      const Part part{given.begin, order->job == long_job
                                       ? std::min(given.end, given.begin + (Part::whole / 97))
                                       : given.end};
      done[order->job].add({.done = {part}, .rows = {{}}});
      schedule.finish(*order, part.end, 1);
      if (order->job == long_job) helpers.insert(worker);
    }
    orders[worker] = schedule.next(worker);
  }
  EXPECT_TRUE(std::ranges::all_of(done, &check::Piece::is_whole));
  EXPECT_EQ(helpers.size(), workers);
}

TEST(Packing, RefusesBytesThatAreCutShort) {
  runs::Order order{7, {{1, 2}, 3, "mark"}, {8, 9}};
  const std::string bytes = pack(order);
  runs::Order copy;
  EXPECT_EQ(unpack(bytes + "rest", copy).size(), 4);
  EXPECT_EQ(pack(copy), bytes);
  for (std::size_t size = 0; size < bytes.size(); ++size)
    EXPECT_THROW(unpack(bytes.substr(0, size), copy), InputError);
}

}  // namespace
}  // namespace ulpscope::test
