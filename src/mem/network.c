#include "mem/network.h"

void network_init(Network *network, NetworkShape shape) {
    *network = (Network){shape, .first_departure = NEVER};
    network->departures = xcalloc(shape.latency + 1, sizeof *network->departures);
}

void network_free(Network *network) {
    FOR_EACH (receiver, &network->receivers)
        vector_free(&(*receiver)->owed_credits);
    vector_free(&network->senders);
    vector_free(&network->receivers);
    free(network->departures);
}

void network_join_sender(Network *network, SendPort *port, uint64_t *wake) {
    const NetworkShape *shape = &network->shape;
    *port = (SendPort){.credits = shape->credits,
                       .index = network->senders.count,
                       .width_shift = lowest_bit(shape->send_bytes),
                       .to_network = {shape->sender_mhz, shape->network_mhz}};
    port->wake = wake;
    vector_push(&network->senders, port);
}

void network_join_receiver(Network *network, ReceivePort *port, uint64_t *wake) {
    *port = (ReceivePort){0};
    port->wake = wake;
    vector_push(&network->receivers, port);
}

void network_collect(Network *network, SendPort *port, Window window) {
    while (port->outbox.head && port->outbox.head->time < window.until) {
        Packet *packet = queue_pop(&port->outbox);
        network->first_departure = min_u64(network->first_departure, packet->time);
        network->departures_end = max_u64(network->departures_end, packet->time + 1);
        queue_push(&network->departures[packet->time - window.from], packet);
    }
    if (port->outbox.head) *port->wake = WAKE_AT_ONCE;
}

void network_return_credits(Network *network, ReceivePort *port) {
    FOR_EACH (source, &port->owed_credits) {
        SendPort *sender = network->senders.items[*source];
        sender->credits++;
        if (sender->is_starved) *sender->wake = WAKE_AT_ONCE;
        sender->is_starved = false;
    }
    port->owed_credits.count = 0;
}

// A packet has arrived once its last flit is through both ports.
static void deliver(const Network *network, Packet *packet) {
    const NetworkShape *shape = &network->shape;
    ReceivePort *port = network->receivers.items[packet->destination];
    uint64_t first_flit = packet->time + shape->latency;
    port->free_at = max_u64(first_flit, port->free_at) +
                    packet_flits(network, packet, lowest_bit(shape->receive_bytes));
    uint64_t sent = first_flit + packet_flits(network, packet, lowest_bit(shape->send_bytes));
    packet->time = port->last_arrival =
        max_u64(max_u64(port->free_at, sent) - 1, port->last_arrival);
    if (shape->network_mhz != shape->receiver_mhz)
        packet->time =
            clock_cross((ClockCrossing){shape->network_mhz, shape->receiver_mhz}, packet->time);
    *port->wake = min_u64(*port->wake, packet->time);
    queue_push(&port->inbox, packet);
}

void network_deliver(Network *network, Window window) {
    for (uint64_t cycle = network->first_departure; cycle < network->departures_end; cycle++)
        for (PacketQueue *queue = &network->departures[cycle - window.from]; queue->head;)
            deliver(network, queue_pop(queue));
    network->first_departure = NEVER;
}
