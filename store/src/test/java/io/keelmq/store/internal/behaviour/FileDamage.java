package io.keelmq.store.internal.behaviour;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Lists the ways in which the tests damage files. */
enum FileDamage {
    DELETED,
    EMPTIED,
    TRUNCATED,
    ZEROED,
    NOISE,
    ONE_BIT,
    /** Each file gets the content of the next. */
    MISDIRECTED;

    void applyTo(List<Path> files) throws IOException {
        byte[] first = Files.readAllBytes(files.get(0));
        for (int i = 0; i < files.size(); i++) {
            byte[] bytes = Files.readAllBytes(files.get(i));
            switch (this) {
                case DELETED, EMPTIED -> bytes = new byte[0];
                case TRUNCATED -> bytes = Arrays.copyOf(bytes, bytes.length / 7);
                case ZEROED -> Arrays.fill(bytes, (byte) 0);
                case NOISE -> new Random(i).nextBytes(bytes);
                case ONE_BIT -> bytes[Math.min(bytes.length - 1, 79)] ^= 1;
                case MISDIRECTED -> bytes = i + 1 < files.size() ? Files.readAllBytes(files.get(i + 1)) : first;
            }
            Files.write(files.get(i), bytes);
            if (this == DELETED) {
                Files.delete(files.get(i));
            }
        }
    }
}
