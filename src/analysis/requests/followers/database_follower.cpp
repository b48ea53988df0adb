// Statements, and connections from a database's pool. EF Core and SqlClient tell of both through diagnostic
// events. Npgsql and other drivers have a span for each statement. A driver repeats what EF Core above it
// says.
#include <algorithm>
#include <array>
#include <utility>

#include "followers.h"
#include "pvanalyze/base/sql_text.h"

namespace pvanalyze {
namespace {

enum class DatabaseStep : uint8_t { run, ran, open, opened, close };

struct DatabaseEvent {
  std::string_view name_end;
  DatabaseStep step;
  bool is_failure = false;
};

struct DatabaseLibrary {
  std::string_view source;
  std::string_view statement_key;  // the argument that pairs a statement's events
  std::string_view opening_key;  // and those of opening a connection, which closing knows by its ConnectionId
  std::span<const DatabaseEvent> events;
  bool is_driver = false;
};

constexpr auto ef_core_events = std::to_array<DatabaseEvent>({
    {".CommandExecuting", DatabaseStep::run},
    {".CommandExecuted", DatabaseStep::ran},
    {".CommandError", DatabaseStep::ran, true},
    {".CommandCanceled", DatabaseStep::ran, true},
    {".ConnectionOpening", DatabaseStep::open},
    {".ConnectionOpened", DatabaseStep::opened},
    {".ConnectionError", DatabaseStep::opened, true},
    {".ConnectionCanceled", DatabaseStep::opened, true},
    {".ConnectionClosed", DatabaseStep::close},
    {".ConnectionDisposed", DatabaseStep::close},
});

constexpr auto sql_client_events = std::to_array<DatabaseEvent>({
    {".WriteCommandBefore", DatabaseStep::run},
    {".WriteCommandAfter", DatabaseStep::ran},
    {".WriteCommandError", DatabaseStep::ran, true},
    {".WriteConnectionOpenBefore", DatabaseStep::open},
    {".WriteConnectionOpenAfter", DatabaseStep::opened},
    {".WriteConnectionOpenError", DatabaseStep::opened, true},
    {".WriteConnectionCloseBefore", DatabaseStep::close},
});

constexpr auto database_libraries = std::to_array<DatabaseLibrary>({
    {"Microsoft.EntityFrameworkCore", "CommandId", "ConnectionId", ef_core_events},
    {"SqlClientDiagnosticListener", "OperationId", "OperationId", sql_client_events, true},
});

constexpr size_t most_statements_of_ef_core = 100'000;

const DatabaseLibrary* database_library_of(const libraries::DiagnosticEvent& told) {
  for (const DatabaseLibrary& library : database_libraries) {
    if (told.source.equals(library.source)) return &library;
  }
  return nullptr;
}

// Nothing for a database that does not speak SQL: its values could not be told from the rest.
std::optional<std::string_view> sql_in(std::string_view tags) {
  const auto either = [tags](std::string_view key, std::string_view older_key) {
    const std::optional<std::string_view> value = libraries::tag_in(tags, key);
    return value ? value : libraries::tag_in(tags, older_key);
  };
  const std::string_view system = either("db.system.name", "db.system").value_or("");
  constexpr auto signs = std::to_array<std::string_view>({"sql", "oracle", "mariadb", "db2", "clickhouse"});
  const auto is_in_name = [system](std::string_view sign) {
    return system.find(sign) != std::string_view::npos;
  };
  return std::any_of(signs.begin(), signs.end(), is_in_name) ? either("db.query.text", "db.statement")
                                                             : std::nullopt;
}

class DatabaseFollower final : public ActivityFollower {
 public:
  DatabaseFollower(Dispatcher& events, ActivityLedger& ledger) : ledger_(ledger) {
    events.on<libraries::DiagnosticEvent>(
        [this](const Event& event, const libraries::DiagnosticEvent& told) {
          if (told.role == libraries::DiagnosticEvent::Role::span_end) return end_span(event, told);
          const DatabaseLibrary* const library = database_library_of(told);
          if (library == nullptr) return;
          const std::string name = told.name.str();
          for (const DatabaseEvent& known : library->events) {
            if (name.ends_with(known.name_end))
              take_step({event, told, *library, known.is_failure}, known.step);
          }
        },
        ledger.interest_in_callers());
  }

 private:
  struct Told {
    const Event& event;
    const libraries::DiagnosticEvent& diagnostic;
    const DatabaseLibrary& library;
    bool is_failure;

    std::optional<Token> token(EventPair pair, std::string_view key) const {
      return token_in(event, diagnostic, pair, key);
    }
  };

  // The connections that a process holds, of all its pools together.
  struct Pool {
    bool is_told_by_ef_core = false;
    size_t held = 0;
    size_t most_held = 0;
    double crowded_ms = 0;  // for how long it has held at least half of that, until `read_ms`
    double read_ms = 0;

    double crowded_until(double time_ms) {
      if (held > 0 && 2 * held >= most_held) crowded_ms += time_ms - read_ms;
      read_ms = time_ms;
      return crowded_ms;
    }
  };

  void take_step(const Told& told, DatabaseStep step) {
    switch (step) {
      case DatabaseStep::run: return start_statement(told);
      case DatabaseStep::ran: return stop_statement(told);
      case DatabaseStep::open: return start_opening(told);
      case DatabaseStep::opened: return stop_opening(told);
      case DatabaseStep::close:
        return release(told.event, told.token(EventPair::connection_use, "ConnectionId"));
    }
  }

  OpenActivityPtr find(const std::optional<Token>& token) const {
    return token ? ledger_.open().with_token(*token) : nullptr;
  }

  void start_statement(const Told& told) {
    const std::optional<Token> token = told.token(EventPair::statement, told.library.statement_key);
    const std::optional<std::string> sql = told.diagnostic.argument("CommandText");
    if (!token || !sql) return;
    std::string name = statement_name(*sql, ledger_.options().keeps_literals);
    if (!counts(told.event, name, told.library.is_driver)) return;
    const OpenActivityPtr statement =
        ledger_.start_within(told.event, ActivityKind::statement, EventPair::statement);
    statement->activity.name = std::move(name);
    ledger_.note_caller(*statement, told.event);
    ledger_.add_token(statement, *token);
  }

  void stop_statement(const Told& told) {
    const OpenActivityPtr statement = find(told.token(EventPair::statement, told.library.statement_key));
    if (!statement) return;
    statement->activity.threw = told.is_failure;
    ledger_.stop(statement, told.event);
  }

  void end_span(const Event& event, const libraries::DiagnosticEvent& span) {
    const std::string tags = span.argument("Tags").value_or("");
    const std::optional<std::string_view> sql = sql_in(tags);
    const std::optional<double> duration_ms = sql ? span.span_duration_ms() : std::nullopt;
    if (!duration_ms) return;
    std::string name = statement_name(*sql, ledger_.options().keeps_literals);
    if (!counts(event, name, true)) return;
    const OpenActivityPtr statement = ledger_.add_ended(event, ActivityKind::statement, *duration_ms);
    statement->activity.name = std::move(name);
    statement->activity.threw = span.argument("Status") == "Error";
    // The span of a statement that never suspended ends in its caller's stack.
    ledger_.note_caller(*statement, event);
    ledger_.report(statement);
  }

  // False for a driver's account of a statement that EF Core runs.
  bool counts(const Event& event, std::string_view name, bool is_from_driver) {
    const uint64_t key = hash_of(event.process, Hash()(name));
    if (is_from_driver) return !statements_of_ef_core_.contains(key);
    if (statements_of_ef_core_.size() == most_statements_of_ef_core) statements_of_ef_core_.clear();
    statements_of_ef_core_[key] = true;
    return true;
  }

  void start_opening(const Told& told) {
    Pool& pool = pools_[told.event.process];
    pool.is_told_by_ef_core = pool.is_told_by_ef_core || !told.library.is_driver;
    const std::optional<Token> token = told.token(EventPair::connection_wait, told.library.opening_key);
    if (!token || (told.library.is_driver && pool.is_told_by_ef_core)) return;
    const OpenActivityPtr wait =
        ledger_.start_within(told.event, ActivityKind::connection_wait, EventPair::connection_wait);
    wait->activity.name = "(getting a database connection)";
    wait->crowded_before_ms = pool.crowded_until(told.event.time_ms);
    ledger_.note_caller(*wait, told.event);
    ledger_.add_token(wait, *token);
  }

  void stop_opening(const Told& told) {
    const Event& event = told.event;
    const OpenActivityPtr wait = find(told.token(EventPair::connection_wait, told.library.opening_key));
    if (!wait) return;
    // With few connections in use it was not the pool that kept it waiting, but the making of a new one.
    wait->activity.overheads.queued_ms =
        pools_[event.process].crowded_until(event.time_ms) - wait->crowded_before_ms;
    wait->activity.threw = told.is_failure;
    ledger_.end(wait, event);
    const Whereabouts where = wait->activity.where;
    ledger_.report(wait);

    const std::optional<Token> token = told.token(EventPair::connection_use, "ConnectionId");
    if (told.is_failure || !token) return;
    // If it is still held, its end was not told.
    const bool was_held = find(token) != nullptr;
    const OpenActivityPtr use =
        ledger_.start_within(event, ActivityKind::connection_use, EventPair::connection_use);
    use->activity.name = "(holding a database connection)";
    use->activity.where = where;
    ledger_.add_token(use, *token);
    Pool& pool = pools_[event.process];
    if (!was_held) pool.most_held = std::max(pool.most_held, ++pool.held);
  }

  void release(const Event& event, const std::optional<Token>& token) {
    const OpenActivityPtr use = find(token);
    if (!use) return;
    Pool& pool = pools_[event.process];
    pool.crowded_until(event.time_ms);
    --pool.held;
    // Its place is where it was taken.
    const Whereabouts where = use->activity.where;
    ledger_.end(use, event);
    use->activity.where = where;
    ledger_.report(use);
  }

  ActivityLedger& ledger_;
  HashMap<ProcessId, Pool> pools_;
  HashMap<uint64_t, bool> statements_of_ef_core_;  // hashes of the process and the name
};

}  // namespace

bool tells_of_database(const libraries::DiagnosticEvent& event) {
  if (event.role != libraries::DiagnosticEvent::Role::span_end) return database_library_of(event) != nullptr;
  return sql_in(event.argument("Tags").value_or("")).has_value();
}

std::unique_ptr<ActivityFollower> follow_databases(Dispatcher& events, ActivityLedger& ledger) {
  return std::make_unique<DatabaseFollower>(events, ledger);
}

}  // namespace pvanalyze
