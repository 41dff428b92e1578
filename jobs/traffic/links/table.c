/* A table of links: the link.csv of the General Modeling Network Specification, or the edges that OSMnx
 * saves. */
#include "base/json.h"
#include "jobs/lib/remarks.h"
#include "jobs/lib/table/unread.h"
#include "jobs/traffic/links/reader.h"

#define DIRECTION_HEADER "^((travel|traffic|flow) )?dir(ection\\w*)?( (of )?travel)?$|^traf ?dir$"

static const char *const length_aliases[] = {
    "length_km",     "length (km)",     "length_m",      "length (m)",      "length_ft",   "length (ft)",
    "length_mi",     "length (mi)",     "length_miles",  "length (miles)",  "length_feet", "length (feet)",
    "length_metres", "length (metres)", "length_meters", "length (meters)", NULL};
static const char *const speed_aliases[] = {
    "speed_kph",         "speed_kmh", "speed (kph)", "speed (km/h)",     "free_speed (kph)",
    "free_speed (km/h)", "speed_mph", "speed (mph)", "free_speed (mph)", NULL};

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

static unsigned read_allowed_uses(LinkReader *reader)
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
static bool read_flag(const LinkReader *reader, size_t column, bool *flag)
{
    return column == ABSENT || *text_in(reader, column) == '[' || table_flag(reader->table, column, flag);
}

/* OpenStreetMap flags only one-way streets, and not even those where it goes without saying. */
static Direction direction_of_blank(const LinkReader *reader)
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

static bool read_direction(const LinkReader *reader, Link *link)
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
static void orient(const LinkReader *reader, Link *link)
{
    if (link->direction != ONE_WAY || !*text_in(reader, reader->way_start))
        return;

    g_autofree char *cell = node_id_read(reader->table, reader->way_start);
    g_autofree char *start = node_id_plain(cell ? cell : "");
    g_autofree char *end = node_id_plain(link->to);
    if (g_str_equal(start, end))
        turn_round(link);
}

static void add_link(LinkReader *reader)
{
    Table *table = reader->table;
    g_autofree char *from = node_id_read(table, FROM);
    g_autofree char *to = node_id_read(table, TO);
    Link link = {.from = from, .to = to};
    bool is_whole = from && to;

    is_whole &= table_number_in(table, LENGTH, 0, MAX_LINK_MEASURE, &link.length);
    is_whole &= reader->id == ABSENT || table_text(table, reader->id, &link.id);
    is_whole &= link_read_speed(reader, &link);
    is_whole &= link_read_measure(reader, LANES, -MAX_LINK_MEASURE, &link.lanes);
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
    LinkReader reader = {
        .table = table, .links = links, .given_speed_unit = json_get_text(spec->params, "speed_unit")};

    if (!table)
        return false;
    link_read_header(&reader, spec->params);
    while (table_next(table)) {
        table_apply_rules(table);
        link_read_unit_cells(&reader);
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
