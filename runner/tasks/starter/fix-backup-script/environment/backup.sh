#!/bin/bash
# Usage: backup.sh SOURCE DEST
mkdir $2
for file in $(find $1 -name *.txt); do
  cp $file $2/$(basename $file)
done
exit 0
