package io.keelmq.broker.internal.settings;

import io.keelmq.core.internal.cluster.Peer;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Parses and formats the value of {@code raftPeers}: a list of {@code id@host:port}. */
record PeerListType() implements ValueType<List<Peer>> {
    private static final int MAX_PEERS = 9;

    @Override
    public Optional<List<Peer>> parse(String text) {
        List<String> parts = Pattern.compile("[;,；， ]+")
                .splitAsStream(text.replaceAll(" ?@ ?", "@"))
                .filter(part -> !part.isEmpty())
                .toList();
        List<Peer> peers =
                parts.stream().flatMap(part -> Peer.parse(part).stream()).toList();
        boolean distinct = peers.stream().map(Peer::id).distinct().count() == parts.size()
                && peers.stream().map(Peer::address).distinct().count() == parts.size();
        return parts.isEmpty() || parts.size() > MAX_PEERS || !distinct ? Optional.empty() : Optional.of(peers);
    }

    @Override
    public String allowed() {
        return "up to " + MAX_PEERS + " of id@host:port, joined by commas, with no id or address twice";
    }

    @Override
    public String show(List<Peer> peers) {
        return peers.stream().map(peer -> peer.id() + "@" + peer.hostAndPort()).collect(Collectors.joining(","));
    }
}
