#include "server/service.h"

bool service_open(Service *service, const Settings *settings, bool durable, Error *err)
{
    *service = (Service){.settings = settings, .store = store_open(settings->data, durable, err)};
    if (!service->store)
        return false;
    service->preparer = preparer_new(service->store, settings);
    service->scheduler = scheduler_new(service->store, settings, err);
    return service->scheduler != NULL;
}

void service_close(Service *service)
{
    g_clear_pointer(&service->preparer, preparer_free);
    g_clear_pointer(&service->scheduler, scheduler_free);
    g_clear_pointer(&service->store, store_close);
}
