package io.keelmq.broker.internal.settings;

import io.keelmq.common.internal.net.Endpoint;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Parses and formats a setting that lists {@code host:port} pairs. The hosts are not resolved. */
record EndpointListType() implements ValueType<List<Endpoint>> {
    private static final int MAX_ENDPOINTS = 32;
    private static final EndpointType ONE = new EndpointType();

    @Override
    public Optional<List<Endpoint>> parse(String text) {
        List<String> parts = Pattern.compile("[;,；， ]+")
                .splitAsStream(text)
                .filter(part -> !part.isEmpty())
                .distinct()
                .toList();
        List<Endpoint> endpoints = parts.stream()
                .flatMap(part -> ONE.parse(part).stream())
                .filter(endpoint -> endpoint.port() > 0)
                .toList();
        return parts.isEmpty() || parts.size() > MAX_ENDPOINTS || endpoints.size() < parts.size()
                ? Optional.empty()
                : Optional.of(endpoints);
    }

    @Override
    public String allowed() {
        return "up to " + MAX_ENDPOINTS + " of host:port, joined by ;";
    }

    @Override
    public String show(List<Endpoint> endpoints) {
        return endpoints.stream().map(ONE::show).collect(Collectors.joining(";"));
    }
}
