CC = gcc
CFLAGS = -O2 -Wall -Ibuild
OBJECTS = build/main.o

clean:
	rm -f build/*.o

stats: build/version.h $(OBJECTS)
	$(CC) -lm -o $@ $(OBJECTS)

build/%.o: src/%.c
    $(CC) $(CFLAGS) -c -o $@ $<

build/version.h:
	echo "#define VERSION \"$(cat VERSION)\"" >$@
