package io.keelmq.broker.internal.replication;

import io.keelmq.common.internal.net.Endpoint;
import io.keelmq.store.internal.state.Fields;
import java.nio.ByteBuffer;

/** A node of a group, and where the others reach it. */
public record Peer(String id, Endpoint address) {
    void writeTo(Fields out) {
        out.putText(id).putText(address.host()).putInt(address.port());
    }

    static Peer read(ByteBuffer in) {
        return new Peer(Fields.getText(in), new Endpoint(Fields.getText(in), in.getInt()));
    }

    /** With brackets round an IPv6 address. */
    public String hostAndPort() {
        return (address.host().contains(":") ? "[" + address.host() + "]" : address.host()) + ":" + address.port();
    }
}
