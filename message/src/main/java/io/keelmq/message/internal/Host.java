package io.keelmq.message.internal;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;

/**
 * Holds an IP address and port in the form that records and offset message ids use: 4 or 16 address bytes, then 4 for
 * the port.
 */
public final class Host {
    static final int V4_BYTES = 8;
    static final int V6_BYTES = 20;

    /** For records that no client wrote. */
    public static final Host NONE = new Host(new byte[V4_BYTES]);

    private final byte[] encoded;

    private Host(byte[] encoded) {
        this.encoded = encoded;
    }

    /** The address must be resolved. */
    public static Host of(InetSocketAddress address) {
        byte[] ip = address.getAddress().getAddress();
        return new Host(ByteBuffer.allocate(ip.length + Integer.BYTES)
                .put(ip)
                .putInt(address.getPort())
                .array());
    }

    static Host read(ByteBuffer source, int at, boolean v6) {
        byte[] encoded = new byte[v6 ? V6_BYTES : V4_BYTES];
        source.get(at, encoded);
        return new Host(encoded);
    }

    boolean isV6() {
        return encoded.length == V6_BYTES;
    }

    int bytes() {
        return encoded.length;
    }

    void writeTo(byte[] target, int at) {
        System.arraycopy(encoded, 0, target, at, encoded.length);
    }

    /** Returns the start of the offset message ids of this host. The CommitLog offset follows it, as 16 hex digits. */
    public String offsetIdPrefix() {
        return HexFormat.of().withUpperCase().formatHex(encoded);
    }

    public String offsetId(long position) {
        return offsetIdPrefix() + HexFormat.of().withUpperCase().toHexDigits(position);
    }

    @Override
    public String toString() {
        int portAt = encoded.length - Integer.BYTES;
        try {
            String ip = InetAddress.getByAddress(Arrays.copyOf(encoded, portAt)).getHostAddress();
            return (isV6() ? "[" + ip + "]" : ip) + ":"
                    + ByteBuffer.wrap(encoded).getInt(portAt);
        } catch (UnknownHostException e) {
            throw new IllegalStateException("an address has 4 or 16 bytes", e);
        }
    }
}
