/* A table of links: the link.csv of the General Modeling Network Specification, or the edges that OSMnx
 * saves. */
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "jobs/lib/remarks.h"
#include "jobs/lib/table/unread.h"
#include "jobs/traffic/links.h"
#include "jobs/traffic/units.h"

enum {
    FROM,
    TO,
    LENGTH,
    ID,
    SPEED,
    LANES,
    DIRECTED,
    USES,
    DECLARED_COLUMNS
};

#define ABSENT SIZE_MAX
#define DIRECTION_HEADER "^((travel|traffic|flow) )?dir(ection\\w*)?( (of )?travel)?$|^traf ?dir$"
#define TIME_HEADER "^(fftt?|(freeflow|ff|(freeflow)?travel)time)[(\\[]?"

/* For OpenStreetMap's speed limits that are words. No car's top speed is above the first. */
static const double UNLIMITED_MPH = 1000;
static const double WALKING_MPH = 4;

static const char *const length_aliases[] = {
    "length_km",     "length (km)",     "length_m",      "length (m)",      "length_ft",   "length (ft)",
    "length_mi",     "length (mi)",     "length_miles",  "length (miles)",  "length_feet", "length (feet)",
    "length_metres", "length (metres)", "length_meters", "length (meters)", NULL};
static const char *const speed_aliases[] = {
    "speed_kph",         "speed_kmh", "speed (kph)", "speed (km/h)",     "free_speed (kph)",
    "free_speed (km/h)", "speed_mph", "speed (mph)", "free_speed (mph)", NULL};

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

static const UnreadRule rules[] = {
    {CELLS_DIFFER, .header = "^(length|speed) ?units?$", .harmless = "^$",
     .advice = "convert them all to one unit"},
    /* A hyphen is seen as a space, so this has -1. */
    {.header = DIRECTION_HEADER,
     .cell = "^( 1|tf|reversed?)$",
     .unless = "directed",
     .advice = "a link runs from its from_node_id, so swap the ends of those that run the other way"},
    {.header = DIRECTION_HEADER,
     .cell = "^(0|2|b|tw|both.*|(two|2) ?way|bi ?directional)$",
     .unless = "directed",
     .advice = "a link runs one way unless its cell under directed is false"},
    {.header = "^(allow|(allowed )?modes?)$",
     .cell = "^((walk|foot|pedestrian|bike|bicycle|rail|tram|pt|bus) ?)+$",
     .unless = "allowed_uses",
     .advice = "a link admits cars unless its cell under allowed_uses leaves them out"},
    {.advice = NULL},
};

static const TableColumn columns[] = {
    [FROM] = {.name = "from_node_id", .required = true, .aliases = (const char *const[]){"u", NULL}},
    [TO] = {.name = "to_node_id", .required = true, .aliases = (const char *const[]){"v", NULL}},
    [LENGTH] = {.name = "length", .required = true, .aliases = length_aliases, .unit_setting = "length_unit"},
    [ID] = {.name = "link_id"},
    [SPEED] = {.name = "free_speed", .aliases = speed_aliases, .unit_setting = "speed_unit"},
    [LANES] = {.name = "lanes"},
    [DIRECTED] = {.name = "directed", .aliases = (const char *const[]){"is_directed", NULL}},
    [USES] = {.name = "allowed_uses"},
};

typedef struct Reader {
    Table *table;
    Links *links;
    size_t id; /* each a column or ABSENT */
    size_t time;
    size_t two_way;
    size_t oneway;
    size_t highway;
    size_t maxspeed;
    size_t junction;
    size_t length_unit; /* these two until a cell has named it */
    size_t speed_unit;
    size_t way_start; /* where a way begins, in an undirected graph of OSMnx's */
    const char *given_speed_unit;
    bool has_bare_maxspeed;
    char *unknown_use; /* the first that may have been meant to admit somebody */
    size_t unknown_use_row;
} Reader;

static bool is_among(const char *word, const char *const *words)
{
    while (*words && g_ascii_strcasecmp(word, *words) != 0)
        words++;
    return *words != NULL;
}

#define IS_AMONG(word, ...) is_among(word, (const char *const[]){__VA_ARGS__, NULL})

/* The header */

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

static bool has_osm_tags(const Reader *reader)
{
    return reader->highway != ABSENT || reader->links->is_osm;
}

static void find_other_columns(Reader *reader, const json_t *params)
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

static void read_units(const Reader *reader)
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
static void check_unread_speeds(const Reader *reader, const json_t *params)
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
static void check_unread_lanes(const Reader *reader, const json_t *params)
{
    const size_t column = find_column(reader->table, "^(n|no|nb|num|number)?(of)?lanes?(count|num|number)?$");

    if (column != ABSENT && !table_has(reader->table, LANES) && json_object_get(params, "congestion"))
        table_refuse_at(
            reader->table, 0, column,
            "is not read, and there is no lanes; rename it to that, or remove it to give every link "
            "one lane");
}

/* Cells */

static const char *text_in(const Reader *reader, size_t column)
{
    const char *text = "";

    if (column != ABSENT)
        table_text(reader->table, column, &text);
    return text;
}

/* The unit in the row's cell, as the spec would name it; NULL if the cell is blank. */
static const char *unit_in(const Reader *reader, size_t column)
{
    const char *cell = text_in(reader, column);

    if (!*cell)
        return NULL;

    const char *unit = unit_named(cell, unit_cells);
    return unit ? unit : g_string_chunk_insert(reader->links->texts, cell);
}

/* The first cell of each such column stands for all, since a rule refuses any that differ. */
static void read_unit_cells(Reader *reader)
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

/* The items of "['2', '3']", "[np.int64(2)]" or "walk, bike", and perhaps some empty ones. */
static char **items_of(const char *cell)
{
    char **items = g_strsplit_set(cell, "[]()'\",;|", 0);

    for (char **item = items; *item; item++)
        g_strstrip(*item);
    return items;
}

/* The least of the cell's numbers, or 0 with none. One that ends in mph is converted. */
static double least_of(const Reader *reader, const char *cell, bool is_maxspeed)
{
    g_auto(GStrv) items = items_of(cell);
    const char *read_as = reader->given_speed_unit ? reader->given_speed_unit : reader->links->speed_unit;
    const double mph = g_strcmp0(read_as, "kph") == 0 ? KM_PER_MILE : 1;
    double least = INFINITY;

    for (char **item = items; *item; item++) {
        char *unit;
        const double number = g_ascii_strtod(*item, &unit);

        if (unit != *item && number >= 0 && number <= MAX_LINK_MEASURE)
            least = MIN(least, strstr(unit, "mph") ? number * mph : number);
        else if (is_maxspeed && IS_AMONG(*item, "none", "walk"))
            least = MIN(least, (IS_AMONG(*item, "walk") ? WALKING_MPH : UNLIMITED_MPH) * mph);
    }
    return isfinite(least) ? least : 0;
}

/* Where OSMnx has merged several ways into one link, a cell has a list of their values. */
static bool read_measure(const Reader *reader, size_t column, double least, double *value)
{
    const char *cell = table_peek(reader->table, column);

    if (*cell != '[' && !strchr(cell, ';'))
        return table_number_in(reader->table, column, least, MAX_LINK_MEASURE, value);
    *value = least_of(reader, text_in(reader, column), false);
    return strpbrk(cell, G_CSET_DIGITS) || table_refuse(reader->table, column, "has no number in its list");
}

static double read_maxspeed(Reader *reader)
{
    const char *cell = text_in(reader, reader->maxspeed);
    const double speed = least_of(reader, cell, true);

    reader->has_bare_maxspeed |= strpbrk(cell, G_CSET_DIGITS) && !strstr(cell, "mph");
    return speed;
}

static unsigned uses_of_word(const char *word)
{
    if (IS_AMONG(word, "auto", "car", "sov"))
        return FOR_CARS;
    return IS_AMONG(word, "all") ? FOR_ALL : IS_AMONG(word, "walk") ? FOR_PEDESTRIANS : 0;
}

static bool is_known_use(const char *word)
{
    return uses_of_word(word) || IS_AMONG(word, "", "none", "bike", "bus", "truck", "rail", "transit", "hov",
                                          "hov2", "hov3", "hov3+");
}

static unsigned read_allowed_uses(Reader *reader)
{
    g_autofree char *cell = g_strdelimit(g_strdup(text_in(reader, USES)), " \t\r\n/", ',');
    g_auto(GStrv) words = items_of(cell);
    const char *unknown = NULL;
    unsigned uses = 0;

    for (char **word = words; *word; word++) {
        uses |= uses_of_word(*word);
        unknown = is_known_use(*word) ? unknown : *word;
    }
    if (unknown && uses != FOR_ALL && !reader->unknown_use) {
        reader->unknown_use = g_strdup(unknown);
        reader->unknown_use_row = table_row(reader->table);
    }
    return uses;
}

static unsigned uses_of_highway(const char *cell)
{
    g_auto(GStrv) classes = items_of(cell);

    for (char **class = classes; *class; class ++) {
        if (IS_AMONG(*class, "footway", "path", "steps", "pedestrian", "cycleway", "bridleway", "corridor"))
            return FOR_PEDESTRIANS;
    }
    return FOR_ALL;
}

/* A list is of ways that OSMnx has merged, and it then gives each direction a row. */
static bool read_flag(const Reader *reader, size_t column, bool *flag)
{
    return column == ABSENT || *text_in(reader, column) == '[' || table_flag(reader->table, column, flag);
}

/* OpenStreetMap flags only one-way streets, and not even those where it goes without saying. */
static Direction direction_of_blank(const Reader *reader)
{
    const bool is_implied = IS_AMONG(text_in(reader, reader->highway), "motorway") ||
                            IS_AMONG(text_in(reader, reader->junction), "roundabout", "circular");

    return is_implied ? ONE_WAY : UNMARKED;
}

static void turn_round(Link *link)
{
    const char *end = link->from;

    link->from = link->to;
    link->to = end;
}

static bool read_direction(const Reader *reader, Link *link)
{
    bool is_one_way = true;
    bool is_two_way = false;

    if (!table_blank(reader->table, DIRECTED)) {
        const bool is_read = table_flag(reader->table, DIRECTED, &is_one_way);

        link->direction = is_one_way ? ONE_WAY : TWO_WAY;
        return is_read;
    }
    /* Elsewhere -1 may be a database's way of writing true. */
    if (has_osm_tags(reader) && IS_AMONG(text_in(reader, reader->oneway), "-1", "reverse")) {
        link->direction = ONE_WAY;
        turn_round(link);
        return true;
    }
    if (!*text_in(reader, reader->oneway) && !*text_in(reader, reader->two_way)) {
        link->direction = direction_of_blank(reader);
        return true;
    }

    const bool is_read =
        read_flag(reader, reader->oneway, &is_one_way) && read_flag(reader, reader->two_way, &is_two_way);
    link->direction = is_two_way || !is_one_way ? TWO_WAY_UNLESS_LISTED : ONE_WAY;
    reader->links->marks_one_ways |= is_one_way && *text_in(reader, reader->oneway);
    return is_read;
}

/* An undirected graph has u and v in either order, and OSMnx keeps the street's own as `from` and `to`. */
static void orient(const Reader *reader, Link *link)
{
    if (link->direction != ONE_WAY || !*text_in(reader, reader->way_start))
        return;

    g_autofree char *cell = node_id_read(reader->table, reader->way_start);
    g_autofree char *start = node_id_plain(cell ? cell : "");
    g_autofree char *end = node_id_plain(link->to);
    if (g_str_equal(start, end))
        turn_round(link);
}

static bool read_time(const Reader *reader, Link *link)
{
    const char *cell = table_peek(reader->table, reader->time);

    if (*cell && isnan(number_reading(cell)))
        return table_refuse(
            reader->table, reader->time,
            "is not a number; give the time as one, or set default_speed_mph to give every link one speed");
    return table_number_in(reader->table, reader->time, 0, MAX_LINK_MEASURE, &link->time);
}

static void forget_times(Reader *reader)
{
    for (guint i = 0; i < reader->links->rows->len; i++)
        g_array_index(reader->links->rows, Link, i).time = 0;
    reader->time = ABSENT;
}

static bool read_speed(Reader *reader, Link *link)
{
    if (reader->maxspeed != ABSENT)
        link->speed = read_maxspeed(reader);
    else if (!table_has(reader->table, SPEED))
        return reader->time == ABSENT || read_time(reader, link);
    else if (!read_measure(reader, SPEED, 0, &link->speed))
        return false;

    /* A column of speeds may turn out to be empty, so times are kept until it has one. */
    if (reader->time != ABSENT && link->speed > 0)
        forget_times(reader);
    return reader->time == ABSENT || !(number_reading(table_peek(reader->table, reader->time)) > 0) ||
           read_time(reader, link);
}

static void add_link(Reader *reader)
{
    Table *table = reader->table;
    g_autofree char *from = node_id_read(table, FROM);
    g_autofree char *to = node_id_read(table, TO);
    Link link = {.from = from, .to = to};
    bool is_whole = from && to;

    is_whole &= table_number_in(table, LENGTH, 0, MAX_LINK_MEASURE, &link.length);
    is_whole &= reader->id == ABSENT || table_text(table, reader->id, &link.id);
    is_whole &= read_speed(reader, &link);
    is_whole &= read_measure(reader, LANES, -MAX_LINK_MEASURE, &link.lanes);
    is_whole &= read_direction(reader, &link);
    link.uses = table_blank(table, USES) ? uses_of_highway(text_in(reader, reader->highway))
                                         : read_allowed_uses(reader);
    if (!is_whole)
        return;
    orient(reader, &link);
    links_add(reader->links, link);
}

bool link_table_read(Spec *spec, Links *links, Arrays *plan, Error *err)
{
    const TableLayout layout = {
        .columns = columns, .count = G_N_ELEMENTS(columns), .max_rows = MAX_LINKS, .rules = rules};
    g_autoptr(Table) table =
        table_open(spec, json_object_get(spec->params, "links"), LINKS_POINTER, &layout, err);
    Reader reader = {
        .table = table, .links = links, .given_speed_unit = json_get_text(spec->params, "speed_unit")};

    if (!table)
        return false;
    find_other_columns(&reader, spec->params);
    read_units(&reader);
    check_unread_speeds(&reader, spec->params);
    check_unread_lanes(&reader, spec->params);
    while (table_next(table)) {
        table_apply_rules(table);
        read_unit_cells(&reader);
        add_link(&reader);
    }
    /* Speeds that all name their unit cannot disagree with the spec's. */
    if (reader.maxspeed != ABSENT && !reader.has_bare_maxspeed && json_object_get(spec->params, "speed_unit"))
        links->speed_unit = NULL;
    if (reader.unknown_use)
        remarks_warn(
            plan,
            "`allowed_uses` has \"%.40s\", first in row %zu, which admits neither cars nor pedestrians. "
            "Write auto, walk or all where they belong.",
            reader.unknown_use, reader.unknown_use_row);
    g_free(reader.unknown_use);
    return table_finish(table);
}
