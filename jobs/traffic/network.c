#include "jobs/traffic/network.h"

#include "base/json.h"
#include "jobs/lib/remarks.h"
#include "jobs/lib/table/cells.h"
#include "jobs/traffic/links/units.h"

static const double DEFAULT_MPH = 30;

void links_add(Links *links, Link link)
{
    link.id = link.id ? g_string_chunk_insert(links->texts, link.id) : NULL;
    link.from = g_string_chunk_insert_const(links->texts, link.from);
    link.to = g_string_chunk_insert_const(links->texts, link.to);
    g_array_append_val(links->rows, link);
}

static bool read_links(Spec *spec, Links *links, Arrays *plan, Error *err)
{
    const json_t *value = json_object_get(spec->params, "links");

    if (!spec_is_file(value))
        return link_table_read(spec, links, plan, err);

    g_autoptr(GBytes) file = spec_read_file(spec, value, LINKS_POINTER, err);
    g_autoptr(GBytes) text = file ? cells_as_utf8(file, LINKS_POINTER, err) : NULL;
    if (!text)
        return false;
    return is_tntp(text) ? tntp_read(text, links, err) : link_table_read(spec, links, plan, err);
}

/* Equal ids are one text, as links_add() keeps them. */
static guint node_number(Network *network, const char *id)
{
    void *number;

    if (g_hash_table_lookup_extended(network->node_numbers, id, NULL, &number))
        return GPOINTER_TO_UINT(number);
    g_hash_table_insert(network->node_numbers, (char *)id, GUINT_TO_POINTER(network->node_ids->len));
    g_ptr_array_add(network->node_ids, (char *)id);
    return network->node_ids->len - 1;
}

static void add_streets(Network *network, const Link *link, size_t number, Units units, double default_mph)
{
    g_autofree char *numbered = g_strdup_printf("%zu", number);
    const double mph = link_mph(link, units);
    const guint from = node_number(network, link->from);
    Street street = {
        .link_id = link->id ? link->id : g_string_chunk_insert(network->texts, numbered),
        .from = from,
        .to = node_number(network, link->to),
        .miles = MAX(link_miles(link, units), LEAST_MILES),
        .mph = mph > 0 ? mph : default_mph,
        .lanes = MAX(link->lanes, 1),
        .uses = link->uses,
    };

    g_array_append_val(network->streets, street);
    if (link->direction == TWO_WAY) {
        street.from = street.to;
        street.to = from;
        g_array_append_val(network->streets, street);
    }
}

static void build(Network *network, const Links *links, Units units, const json_t *params, Arrays *plan)
{
    const json_t *given_mph = json_object_get(params, "default_speed_mph");
    bool needs_default = false;

    for (guint i = 0; i < links->rows->len; i++) {
        const Link *link = &g_array_index(links->rows, Link, i);

        add_streets(network, link, i + 1, units, given_mph ? json_number_value(given_mph) : DEFAULT_MPH);
        needs_default |= (link->uses & FOR_CARS) && link_mph(link, units) == 0;
    }
    if (needs_default && !given_mph)
        remarks_choose(plan, "default_speed_mph", json_real(DEFAULT_MPH));
}

Network *network_read(Spec *spec, Arrays *plan, Error *err)
{
    g_autoptr(Network) network = g_new(Network, 1);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Link));
    Units units;

    *network = (Network){
        .streets = g_array_new(FALSE, FALSE, sizeof(Street)),
        .node_ids = g_ptr_array_new(),
        .node_numbers = g_hash_table_new(NULL, NULL),
        .texts = g_string_chunk_new(1 << 16),
    };

    Links links = {.rows = rows, .texts = network->texts};
    if (!read_links(spec, &links, plan, err) || !node_ids_settle(&links, err) ||
        !units_settle(&links, spec->params, &units, plan, err))
        return NULL;
    network->assumes_miles = units.assumes_miles;
    links_settle_directions(&links);
    build(network, &links, units, spec->params, plan);
    return g_steal_pointer(&network);
}

void network_free(Network *network)
{
    if (!network)
        return;
    g_array_unref(network->streets);
    g_ptr_array_unref(network->node_ids);
    g_hash_table_unref(network->node_numbers);
    g_string_chunk_free(network->texts);
    g_free(network);
}
