package io.keelmq.store.internal.behaviour;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a {@link TestStore}, and closes it afterwards. */
abstract class StoreTestBase {
    TestStore rig;

    @BeforeEach
    void createRig(@TempDir Path directory) {
        rig = new TestStore(directory);
    }

    @AfterEach
    void closeRig() throws IOException {
        rig.close();
    }
}
