package io.keelmq.common.internal.net;

import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Holds a host and a port as they are given to clients. The host need not resolve on this machine. */
public record Endpoint(String host, int port) {
    private static final Pattern FORM =
            Pattern.compile("(?:\\[([0-9a-f:.]{2,45})]|([a-z0-9._-]{1,253}))(?::([0-9]{1,5}))?");

    /** Parses {@code host} or {@code host:port}, with an IPv6 host in brackets. A missing port becomes 0. */
    public static Optional<Endpoint> parse(String text) {
        Matcher parts = FORM.matcher(text.toLowerCase(Locale.ROOT));
        if (!parts.matches()) {
            return Optional.empty();
        }
        int port = parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3));
        return port > 65_535 || (port == 0 && parts.group(3) != null)
                ? Optional.empty()
                : Optional.of(new Endpoint(parts.group(1) != null ? parts.group(1) : parts.group(2), port));
    }

    public static Endpoint of(InetSocketAddress address) {
        return new Endpoint(address.getAddress().getHostAddress(), address.getPort());
    }

    /**
     * An IPv6 address gets no brackets, because clients split at the last colon and compare it with a record's store
     * host.
     */
    @Override
    public String toString() {
        return host + ":" + port;
    }
}
