/* What a table of links says of its columns and units. */
#include "base/json.h"
#include "jobs/traffic/links/reader.h"

#define TIME_HEADER "^(fftt?|(freeflow|ff|(freeflow)?travel)time)[(\\[]?"

typedef struct UnitName {
    const char *unit; /* as the spec names it; NULL ends a list */
    const char *pattern;
} UnitName;

static const UnitName length_headers[] = {
    {"km", "^length.?km"}, {"mi", "^length.?mi"}, {"m", "^length.?m"}, {"ft", "^length.?f"}, {0}};
static const UnitName speed_headers[] = {{"kph", "kph|kmh|km/h"}, {"mph", "mph"}, {0}};
static const UnitName time_headers[] = {
    {"min", TIME_HEADER "m"}, {"h", TIME_HEADER "h"}, {"s", TIME_HEADER "s"}, {0}};
static const UnitName unit_cells[] = {{"km", "^(km|kilomet(er|re))s?$"},
                                      {"m", "^(m|met(er|re)s?)$"},
                                      {"mi", "^mi(les?)?$"},
                                      {"ft", "^(ft|foot|feet)$"},
                                      {"kph", "^(kph|km[/p]?hr?)$"},
                                      {"mph", "^(mph|mi/hr?)$"},
                                      {0}};

static bool header_matches(const Table *table, size_t column, const char *pattern)
{
    g_autofree char *key = table_name_key(table_header(table, column));

    return g_regex_match_simple(pattern, key, G_REGEX_RAW, 0);
}

static size_t find_column(const Table *table, const char *pattern)
{
    for (size_t column = DECLARED_COLUMNS; column < table_width(table); column++) {
        if (header_matches(table, column, pattern))
            return column;
    }
    return ABSENT;
}

/* The first unit whose pattern the text matches, or NULL. */
static const char *unit_named(const char *text, const UnitName *names)
{
    while (names->unit && !g_regex_match_simple(names->pattern, text, G_REGEX_RAW | G_REGEX_CASELESS, 0))
        names++;
    return names->unit;
}

static const char *unit_in_header(const Table *table, size_t column, const UnitName *names)
{
    g_autofree char *key = table_name_key(column == ABSENT ? "" : table_header(table, column));

    return unit_named(key, names);
}

static void find_other_columns(LinkReader *reader, const json_t *params)
{
    const Table *table = reader->table;
    const bool is_osmnx = header_matches(table, FROM, "^u$");

    reader->id = table_has(table, ID) ? ID : find_column(table, "^(edge)?id$");
    reader->two_way =
        find_column(table, "^(is)?(twoway|2way|bidirectional|bothways|bothdirections|undirected)$");
    reader->oneway = find_column(table, "^(is)?(one|1)way$");
    reader->highway = find_column(table, "^highway$");
    reader->junction = find_column(table, "^junction$");
    reader->length_unit = find_column(table, "^lengthunits?$");
    reader->speed_unit = find_column(table, "^speedunits?$");
    reader->maxspeed = is_osmnx && !table_has(table, SPEED) ? find_column(table, "^maxspeed$") : ABSENT;
    reader->way_start = is_osmnx ? find_column(table, "^from$") : ABSENT;
    reader->links->is_osm = is_osmnx && find_column(table, "^(highway|osmid)$") != ABSENT;
    reader->links->marks_one_ways = reader->oneway != ABSENT && has_osm_tags(reader);

    reader->time = json_object_get(params, "default_speed_mph")
                       ? ABSENT
                       : find_column(table, TIME_HEADER "(s|sec(ond)?s?|min(ute)?s?|h|hrs?|hours?)?[)\\]]?$");
}

static void read_units(const LinkReader *reader)
{
    const Table *table = reader->table;
    Links *links = reader->links;

    links->time_unit = unit_in_header(table, reader->time, time_headers);
    if (links->is_osm && !links->time_unit)
        links->time_unit = "s";
    links->length_unit = unit_in_header(table, LENGTH, length_headers);
    links->length_is_headed = links->length_unit != NULL;
    if (header_matches(table, FROM, "^u$") && !links->length_unit) {
        links->length_unit = "m";
        links->length_is_guessed = !links->is_osm;
    }
    links->speed_unit = reader->maxspeed != ABSENT ? "kph" : unit_in_header(table, SPEED, speed_headers);
}

/* The default speed must not stand in for speeds that are there under another name. */
static void check_unread_speeds(const LinkReader *reader, const json_t *params)
{
    const size_t column = find_column(reader->table, "speed|mph|kph|kmh|^ffs$|^v0");

    if (column != ABSENT && !table_has(reader->table, SPEED) && reader->maxspeed == ABSENT &&
        !json_object_get(params, "default_speed_mph"))
        table_refuse_at(
            reader->table, 0, column,
            "is not read, and there is no free_speed; rename it to that, or set default_speed_mph "
            "to give every link one speed");
}

/* Only congestion depends on them. */
static void check_unread_lanes(const LinkReader *reader, const json_t *params)
{
    const size_t column = find_column(reader->table, "^(n|no|nb|num|number)?(of)?lanes?(count|num|number)?$");

    if (column != ABSENT && !table_has(reader->table, LANES) && json_object_get(params, "congestion"))
        table_refuse_at(
            reader->table, 0, column,
            "is not read, and there is no lanes; rename it to that, or remove it to give every link "
            "one lane");
}

void link_read_header(LinkReader *reader, const json_t *params)
{
    find_other_columns(reader, params);
    read_units(reader);
    check_unread_speeds(reader, params);
    check_unread_lanes(reader, params);
}

/* The unit in the row's cell, as the spec would name it; NULL if the cell is blank. */
static const char *unit_in(const LinkReader *reader, size_t column)
{
    const char *cell = text_in(reader, column);

    if (!*cell)
        return NULL;

    const char *unit = unit_named(cell, unit_cells);
    return unit ? unit : g_string_chunk_insert(reader->links->texts, cell);
}

void link_read_unit_cells(LinkReader *reader)
{
    Links *links = reader->links;
    const char *length = unit_in(reader, reader->length_unit);
    const char *speed = unit_in(reader, reader->speed_unit);

    if (length) {
        links->length_unit = length;
        links->length_is_headed = true;
        links->length_is_guessed = false;
        reader->length_unit = ABSENT;
    }
    if (speed) {
        links->speed_unit = speed;
        reader->speed_unit = ABSENT;
    }
}
