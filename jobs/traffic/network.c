#include "jobs/traffic/network.h"

#include "base/json.h"
#include "jobs/table/cells.h"
#include "jobs/traffic/links.h"

static const double KM_PER_MILE = 1.609344;
static const double LEAST_MILES = 0.001;

typedef struct Builder {
    Network *network;
    double lengths_per_mile;
    double speeds_per_mph;
    double default_mph;
    size_t links;
} Builder;

static double lengths_per_mile(const json_t *params)
{
    if (json_text_is(params, "length_unit", "km"))
        return KM_PER_MILE;
    if (json_text_is(params, "length_unit", "m"))
        return 1609.344;
    return json_text_is(params, "length_unit", "ft") ? 5280 : 1;
}

static guint node_number(Network *network, const char *id)
{
    void *number;

    if (g_hash_table_lookup_extended(network->node_numbers, id, NULL, &number))
        return GPOINTER_TO_UINT(number);

    char *kept = g_string_chunk_insert(network->texts, id);
    g_hash_table_insert(network->node_numbers, kept, GUINT_TO_POINTER(network->node_ids->len));
    g_ptr_array_add(network->node_ids, kept);
    return network->node_ids->len - 1;
}

static void add_link(const Link *link, void *context)
{
    Builder *builder = context;
    Network *network = builder->network;
    const double miles = link->length / builder->lengths_per_mile;
    const double mph = link->minutes > 0 ? miles / link->minutes * 60 : link->speed / builder->speeds_per_mph;
    g_autofree char *number = g_strdup_printf("%zu", ++builder->links);
    const guint from = node_number(network, link->from);
    const guint to = node_number(network, link->to);
    Street street = {
        .link_id = g_string_chunk_insert(network->texts, link->id ? link->id : number),
        .from = from,
        .to = to,
        .miles = MAX(miles, LEAST_MILES),
        .mph = mph > 0 ? mph : builder->default_mph,
        .lanes = MAX(link->lanes, 1),
    };

    g_array_append_val(network->streets, street);
    if (!link->is_directed) {
        street.from = to;
        street.to = from;
        g_array_append_val(network->streets, street);
    }
}

static bool read_links(Spec *spec, Builder *builder, Error *err)
{
    const json_t *links = json_object_get(spec->params, "links");

    if (!spec_is_file(links))
        return gmns_read(spec, add_link, builder, err);

    g_autoptr(GBytes) file = spec_read_file(spec, links, LINKS_POINTER, err);
    g_autoptr(GBytes) text = file ? cells_as_utf8(file, LINKS_POINTER, err) : NULL;
    if (!text)
        return false;
    return is_tntp(text) ? tntp_read(text, add_link, builder, err) : gmns_read(spec, add_link, builder, err);
}

Network *network_read(Spec *spec, Error *err)
{
    g_autoptr(Network) network = g_new(Network, 1);
    Builder builder = {
        .network = network,
        .lengths_per_mile = lengths_per_mile(spec->params),
        .speeds_per_mph = json_text_is(spec->params, "speed_unit", "kph") ? KM_PER_MILE : 1,
        .default_mph = json_get_number(spec->params, "default_speed_mph"),
    };

    *network = (Network){
        .streets = g_array_new(FALSE, FALSE, sizeof(Street)),
        .node_ids = g_ptr_array_new(),
        .node_numbers = g_hash_table_new(g_str_hash, g_str_equal),
        .texts = g_string_chunk_new(1 << 16),
    };
    return read_links(spec, &builder, err) ? g_steal_pointer(&network) : NULL;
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
