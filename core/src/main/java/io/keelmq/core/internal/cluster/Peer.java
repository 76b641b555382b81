package io.keelmq.core.internal.cluster;

import io.keelmq.common.internal.net.Endpoint;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Identifies a node of a replica set, and holds the address at which the other nodes reach it. */
public record Peer(String id, Endpoint address) {
    private static final Pattern ID = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,63}");

    /** Parses {@code id@host:port}, and converts the id to lower case. Empty if the text has another form. */
    public static Optional<Peer> parse(String text) {
        int at = text.indexOf('@');
        String id = text.substring(0, Math.max(0, at));
        return Endpoint.parse(text.substring(at + 1))
                .filter(address -> address.port() > 0 && ID.matcher(id).matches())
                .map(address -> new Peer(id.toLowerCase(Locale.ROOT), address));
    }

    /** The address, with brackets around an IPv6 host. */
    public String hostAndPort() {
        return (address.host().contains(":") ? "[" + address.host() + "]" : address.host()) + ":" + address.port();
    }
}
