package io.keelmq.broker.internal.settings;

import io.keelmq.broker.internal.replication.Peer;
import java.util.Locale;
import java.util.Optional;

/** Reads a node as operators write it. Its id is not told apart by letter case. */
public final class Peers {
    private Peers() {}

    /** Empty unless the text has the form {@code id@host:port}. */
    public static Optional<Peer> parse(String text) {
        int at = text.indexOf('@');
        String id = text.substring(0, Math.max(0, at));
        return new Endpoints()
                .parse(text.substring(at + 1))
                .filter(address -> address.port() > 0 && PeerList.ID.matcher(id).matches())
                .map(address -> new Peer(id.toLowerCase(Locale.ROOT), address));
    }
}
