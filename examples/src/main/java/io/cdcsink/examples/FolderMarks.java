package io.cdcsink.examples;

import static io.cdcsink.examples.FolderSink.encode;
import static io.cdcsink.examples.FolderSink.locked;

import io.cdcsink.sink.Marks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import reactor.core.publisher.Mono;

/** A file for each mark, inside the sink's folder, so that it is lost or restored with the rows. */
record FolderMarks(Path folder) implements Marks {

  @Override
  public Mono<List<Map<String, String>>> read(Set<String> names) {
    return locked(
        () -> {
          Map<String, String> found = new HashMap<>();
          for (String name : names) {
            if (Files.exists(fileOf(name))) {
              found.put(name, Files.readString(fileOf(name)));
            }
          }
          return List.of(found);
        });
  }

  @Override
  public Mono<Void> write(Map<String, String> marks) {
    return locked(
            () -> {
              Path next = Files.createDirectories(folder).resolve("next");
              for (Map.Entry<String, String> mark : marks.entrySet()) {
                Files.writeString(next, mark.getValue());
                Files.move(next, fileOf(mark.getKey()), StandardCopyOption.ATOMIC_MOVE);
              }
              return folder;
            })
        .then();
  }

  @Override
  public Mono<Void> remove(Set<String> names) {
    return Mono.when(
        names.stream().map(name -> locked(() -> Files.deleteIfExists(fileOf(name)))).toList());
  }

  private Path fileOf(String name) {
    return folder.resolve(encode(name));
  }
}
