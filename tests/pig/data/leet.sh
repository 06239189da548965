#!/bin/sh
sed s/o/0/g
