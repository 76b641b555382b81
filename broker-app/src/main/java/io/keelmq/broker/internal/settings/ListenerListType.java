package io.keelmq.broker.internal.settings;

import io.keelmq.broker.internal.config.ExtraListener;
import io.keelmq.common.internal.net.Endpoint;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Parses and formats the value of {@code extraListeners}: pairs of a bind address and an advertised address. */
record ListenerListType() implements ValueType<List<ExtraListener>> {
    private static final int MAX_LISTENERS = 16;
    private static final EndpointType ENDPOINTS = new EndpointType();

    @Override
    public Optional<List<ExtraListener>> parse(String text) {
        List<ExtraListener> listeners = new ArrayList<>();
        for (String pair : text.split("[,;]", MAX_LISTENERS)) {
            List<Endpoint> ends = Stream.of(pair.split("=", 2))
                    .flatMap(end -> ENDPOINTS.parse(end.strip()).stream())
                    .filter(end -> end.port() > 0)
                    .toList();
            Optional<InetAddress> bound =
                    ends.size() == 2 ? new ValueType.Address().parse(ends.get(0).host()) : Optional.empty();
            if (bound.isEmpty()) {
                return Optional.empty();
            }
            listeners.add(new ExtraListener(
                    new InetSocketAddress(bound.get(), ends.get(0).port()), ends.get(1)));
        }
        return Optional.of(List.copyOf(listeners));
    }

    @Override
    public String allowed() {
        return "up to " + MAX_LISTENERS + " of address:port=host:port, joined by commas";
    }

    @Override
    public String show(List<ExtraListener> listeners) {
        return listeners.stream()
                .map(one -> ENDPOINTS.show(Endpoint.of(one.bound())) + "=" + ENDPOINTS.show(one.advertised()))
                .collect(Collectors.joining(","));
    }
}
