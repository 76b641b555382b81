package io.keelmq.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class EmbeddedBrokerTest {
    private static void connectTo(EmbeddedBroker broker) throws IOException {
        new Socket(
                        InetAddress.getLoopbackAddress(),
                        Integer.parseInt(broker.nameService().split(":", -1)[1]))
                .close();
    }

    private static Set<Path> temporaryFolders() throws IOException {
        try (Stream<Path> all = Files.list(Path.of(System.getProperty("java.io.tmpdir")))) {
            return all.filter(path -> path.getFileName().toString().startsWith("keelmq-"))
                    .collect(Collectors.toSet());
        }
    }

    @Test
    void severalRunAtOnceAndLeaveNothing() throws IOException {
        Set<Thread> threads = Thread.getAllStackTraces().keySet();
        Set<Path> folders = temporaryFolders();

        try (EmbeddedBroker first = EmbeddedBroker.start();
                EmbeddedBroker second = EmbeddedBroker.start(Map.of("flushDiskType", " sync_flush "))) {
            connectTo(first);
            connectTo(second);
            assertThat(first.nameService()).isNotEqualTo(second.nameService());
            assertThat(temporaryFolders()).hasSize(folders.size() + 2);
        }

        assertThat(Thread.getAllStackTraces().keySet()).isSubsetOf(threads);
        assertThat(temporaryFolders()).isEqualTo(folders);
    }

    @Test
    void itComesBackOnItsPortsAndKeepsAStoreThatWasNamed(@TempDir Path store) throws IOException {
        EmbeddedBroker broker = EmbeddedBroker.start(Map.of("storePathRootDir", store.toString()));

        broker.stop();
        assertThatThrownBy(() -> connectTo(broker)).isInstanceOf(IOException.class);
        broker.restart();
        connectTo(broker);
        broker.close();
        broker.close();

        assertThat(store.resolve("commitlog")).isNotEmptyDirectory();
        assertThatThrownBy(broker::restart).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void badSettingsAreNamedAndLeaveNothing() throws IOException {
        Set<Path> folders = temporaryFolders();

        assertThatThrownBy(() -> EmbeddedBroker.start(Map.of("flushDiskTyp", "SYNC_FLUSH", "maxMessageSize", "large")))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContainingAll("Did you mean flushDiskType?", "maxMessageSize is \"large\"");

        assertThat(temporaryFolders()).isEqualTo(folders);
    }
}
