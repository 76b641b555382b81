package io.keelmq.store.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Writes and reads the fields of state changes and checkpoints: big-endian numbers, and length-prefixed UTF-8 text. */
public final class FieldCodec {
    private ByteBuffer buffer = ByteBuffer.allocate(256);

    public static String getText(ByteBuffer source) {
        byte[] bytes = new byte[source.getInt()];
        source.get(bytes);
        return new String(bytes, UTF_8);
    }

    public static boolean getFlag(ByteBuffer source) {
        return source.get() != 0;
    }

    public static <T> List<T> getList(ByteBuffer source, Function<ByteBuffer, T> reader) {
        List<T> items = new ArrayList<>();
        for (int rest = source.getInt(); rest > 0; rest--) {
            items.add(reader.apply(source));
        }
        return items;
    }

    public FieldCodec putByte(int value) {
        room(Byte.BYTES).put((byte) value);
        return this;
    }

    public FieldCodec putFlag(boolean value) {
        return putByte(value ? 1 : 0);
    }

    public FieldCodec putInt(int value) {
        room(Integer.BYTES).putInt(value);
        return this;
    }

    public FieldCodec putLong(long value) {
        room(Long.BYTES).putLong(value);
        return this;
    }

    public FieldCodec putText(String value) {
        byte[] bytes = value.getBytes(UTF_8);
        room(Integer.BYTES + bytes.length).putInt(bytes.length).put(bytes);
        return this;
    }

    public <T> FieldCodec putList(Collection<T> items, BiConsumer<FieldCodec, T> writer) {
        putInt(items.size());
        items.forEach(item -> writer.accept(this, item));
        return this;
    }

    public int size() {
        return buffer.position();
    }

    public byte[] copy(int from, int to) {
        return Arrays.copyOfRange(buffer.array(), from, to);
    }

    private ByteBuffer room(int bytes) {
        if (buffer.remaining() < bytes) {
            buffer = ByteBuffer.allocate(2 * buffer.capacity() + bytes).put(buffer.flip());
        }
        return buffer;
    }
}
